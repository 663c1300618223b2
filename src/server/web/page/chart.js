// Draws each forecaster's running hit rate. Lines are named at their ends, so colour is never the only key.
// Lengths are in ems of the chart's font, which lets one drawing serve a phone and a projector.
import { counted, percent } from "./dom.js";
import { shape } from "./svg.js";

/**
 * @typedef {{name: string, moves: number, rate: number, rates: (number | null)[], colour: number}} Curve
 *
 * @typedef {object} Frame
 * @property {number} em
 * @property {number} left
 * @property {number} right
 * @property {number} bottom
 * @property {(samplesAgo: number) => number} x
 * @property {(rate: number) => number} y
 */

const COIN = 0.5;
// The rate of fewer moves is mostly luck. hit_rates.rs has the same number.
const FEWEST_MOVES = 100;
// The axis reaches this far on either side of the coin: the first of these that holds every point.
const REACHES = [0.1, 0.2, 0.3, 0.5];
// A server that has just started gets a short line, not two samples stretched over the whole width.
const SHORTEST_SECONDS = 60;
// The right margin holds a rate and a name of ten letters.
const MARGIN = { top: 0.8, right: 10, bottom: 1.9, left: 2.7 };
const LABEL_HEIGHT = 2.15;
const COLOURS = 7;

/**
 * Moves ascending positions apart until they are `gap` from each other, none beyond `last`.
 * @type {(positions: number[], gap: number, last: number) => number[]}
 */
function spread(positions, gap, last) {
  const moved = [...positions];
  for (let i = 1; i < moved.length; i++) moved[i] = Math.max(moved[i], moved[i - 1] + gap);
  for (let i = moved.length - 1; i >= 0; i--)
    moved[i] = Math.min(moved[i], (moved[i + 1] ?? last + gap) - gap);
  return moved;
}

/** @type {(frame: Frame, reach: number, seconds: number) => Element[]} */
function axes({ em, left, right, bottom, y }, reach, seconds) {
  const steps = bottom > 11 * em ? [-1, -0.5, 0, 0.5, 1] : [-1, 0, 1];
  const levels = steps.flatMap((step) => {
    const [rate, kind] = [COIN + step * reach, step === 0 ? "coin" : "grid"];
    return [
      shape("line", { class: kind, x1: left, x2: right, y1: y(rate), y2: y(rate) }),
      shape("text", { class: `tick end ${kind}`, x: left - 0.5 * em, y: y(rate) }, percent(rate)),
    ];
  });
  const below = bottom + 1.3 * em;
  return [
    ...levels,
    shape("text", { class: "tick end coin", x: left - 0.5 * em, y: y(COIN) + em }, "coin"),
    shape("text", { class: "tick", x: left, y: below }, `${Math.round(seconds / 60)} min ago`),
    shape("text", { class: "tick end", x: right, y: below }, "now"),
  ];
}

/** @type {(frame: Frame, curve: Curve, labelY: number) => Element} */
function drawCurve({ em, right, x, y }, { name, moves, rate, rates, colour }, labelY) {
  const points = rates.flatMap((past, i) => (past === null ? [] : [`${x(rates.length - 1 - i)},${y(past)}`]));
  const labelX = right + 1.1 * em;
  return shape(
    "g",
    { class: "series", "data-colour": colour },
    shape("polyline", { points: points.join(" ") }),
    shape("line", { x1: right, y1: y(rate), x2: right + 0.9 * em, y2: labelY }),
    shape("circle", { cx: right, cy: y(rate), r: 0.24 * em }),
    shape("text", { class: "rate", x: labelX, y: labelY }, shape("tspan", {}, percent(rate)), ` ${name}`),
    shape("text", { class: "moves", x: labelX, y: labelY + em }, `of ${counted(moves, "move")}`),
  );
}

/**
 * @param {Element} svg
 * @param {import("./state.js").Forecasters} forecasters
 */
export function drawChart(svg, { sample_seconds: sampleSeconds, series }) {
  const curves = series
    .map(({ name, ranked_hits: hits, ranked_moves: moves, history }, index) => {
      return { name, moves, rate: hits / moves, rates: [...history, hits / moves], colour: index % COLOURS };
    })
    .filter(({ moves }) => moves >= FEWEST_MOVES)
    .sort((a, b) => b.rate - a.rate);
  const rates = curves.flatMap((curve) => curve.rates).filter((rate) => rate !== null);
  const reach = REACHES.find((far) => rates.every((rate) => Math.abs(rate - COIN) <= far)) ?? COIN;
  const seconds = Math.max(SHORTEST_SECONDS, ...series.map(({ history }) => history.length * sampleSeconds));

  const { width, height } = svg.getBoundingClientRect();
  const em = parseFloat(getComputedStyle(svg).fontSize);
  const [left, right] = [MARGIN.left * em, width - (curves.length > 0 ? MARGIN.right * em : 0)];
  const [top, bottom] = [MARGIN.top * em, height - MARGIN.bottom * em];
  /** @type {Frame} */
  const frame = {
    ...{ em, left, right, bottom },
    x: (samplesAgo) => right - ((samplesAgo * sampleSeconds) / seconds) * (right - left),
    y: (rate) => top + ((COIN + reach - rate) / (2 * reach)) * (bottom - top),
  };

  const ends = curves.map(({ rate }) => frame.y(rate));
  const labelYs = spread(ends, LABEL_HEIGHT * em, bottom);
  svg.replaceChildren(
    ...axes(frame, reach, seconds),
    ...curves.map((curve, i) => drawCurve(frame, curve, labelYs[i])),
  );

  let summary = curves.map(({ name, rate, moves }) => `${name} ${percent(rate)} of ${moves}`).join(", ");
  if (curves.length === 0) {
    const most = Math.max(0, ...series.map(({ ranked_moves: moves }) => moves));
    const hints = [`Rates appear after ${FEWEST_MOVES} moves`, `${most} so far`];
    hints.forEach((hint, line) => {
      const place = { class: "hint", x: (left + right) / 2, y: frame.y(COIN) + (2 * line - 1) * 1.2 * em };
      svg.append(shape("text", place, hint));
    });
    summary = hints.join(", ");
  }
  svg.setAttribute("aria-label", `Hit rates: ${summary}. A coin gets ${percent(COIN)}.`);
}
