// Draws each forecaster's running hit rate. Lines are named at their ends, so colour is never the only key.
// Lengths are in ems of the chart's font, which lets one drawing serve a phone and a projector.

const COIN = 0.5;
// The axis reaches this far on either side of the coin: the first of these that holds every point.
const REACHES = [0.1, 0.2, 0.3, 0.5];
// A server that has just started gets a short line, not two samples stretched over the whole width.
const SHORTEST_SECONDS = 60;
// The right margin holds "100% mindreader".
const MARGIN = { top: 0.8, right: 9.4, bottom: 1.9, left: 2.7 };
const LABEL_HEIGHT = 1.35;

const percent = (rate) => `${Math.round(rate * 100)}%`;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Moves ascending positions apart until they are `gap` from each other, none beyond `last`. */
function spread(positions, gap, last) {
  const moved = [...positions];
  for (let i = 1; i < moved.length; i++) moved[i] = Math.max(moved[i], moved[i - 1] + gap);
  for (let i = moved.length - 1; i >= 0; i--)
    moved[i] = Math.min(moved[i], (moved[i + 1] ?? last + gap) - gap);
  return moved;
}

function axes({ em, left, right, bottom, y }, reach, seconds) {
  const levels = [-1, -0.5, 0, 0.5, 1].flatMap((step) => {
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

function curve({ em, right, x, y }, { name, rate, rates }, labelY) {
  const points = rates.flatMap((past, i) => (past === null ? [] : [`${x(rates.length - 1 - i)},${y(past)}`]));
  const leader = { x1: right, y1: y(rate), x2: right + 0.9 * em, y2: labelY };
  return shape(
    "g",
    { class: "series", "data-name": name },
    shape("polyline", { points: points.join(" ") }),
    shape("line", leader),
    shape("circle", { cx: right, cy: y(rate), r: 0.24 * em }),
    shape("text", { x: right + 1.1 * em, y: labelY }, shape("tspan", {}, percent(rate)), ` ${name}`),
  );
}

export function drawChart(svg, { sample_seconds: sampleSeconds, series }) {
  const played = series
    .filter(({ moves }) => moves > 0)
    .map(({ name, hits, moves, history }) => ({
      name,
      rate: hits / moves,
      rates: [...history, hits / moves],
    }))
    .sort((a, b) => b.rate - a.rate);
  const rates = played.flatMap((line) => line.rates).filter((rate) => rate !== null);
  const reach = REACHES.find((far) => rates.every((rate) => Math.abs(rate - COIN) <= far));
  const seconds = Math.max(SHORTEST_SECONDS, ...series.map(({ history }) => history.length * sampleSeconds));

  const { width, height } = svg.getBoundingClientRect();
  const em = parseFloat(getComputedStyle(svg).fontSize);
  const [left, right] = [MARGIN.left * em, width - (played.length > 0 ? MARGIN.right * em : 0)];
  const [top, bottom] = [MARGIN.top * em, height - MARGIN.bottom * em];
  const x = (samplesAgo) => right - ((samplesAgo * sampleSeconds) / seconds) * (right - left);
  const y = (rate) => top + ((COIN + reach - rate) / (2 * reach)) * (bottom - top);
  const frame = { em, left, right, bottom, x, y };

  const labelYs = spread(
    played.map(({ rate }) => y(rate)),
    LABEL_HEIGHT * em,
    bottom,
  );
  svg.replaceChildren(
    ...axes(frame, reach, seconds),
    ...played.map((line, i) => curve(frame, line, labelYs[i])),
  );
  if (played.length === 0) {
    const place = { class: "hint", x: (left + right) / 2, y: y(COIN + reach / 4) };
    svg.append(shape("text", place, "Nobody has tried yet"));
  }
  const summary = played.map(({ name, rate }) => `${name} ${percent(rate)}`).join(", ") || "no moves yet";
  svg.setAttribute("aria-label", `Hit rates: ${summary}. A coin gets ${percent(COIN)}.`);
}
