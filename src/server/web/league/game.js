// A pair's last game, as the curve of one side's score.
import { counted, find, setText, signed } from "../dom.js";
import { shape } from "../svg.js";

/**
 * @typedef {object} Pair
 * @property {string} a
 * @property {string} b
 * @property {number} games
 * @property {number} score_a
 * @property {number} score_b
 * @property {{a: string, b: string, hider: "a" | "b"}} last
 * @property {[number, number][]} recent the scores of a and b in the games that count, oldest first
 */

const MOVES = 1000;
const PLOT = { left: 52, right: 390, top: 12, bottom: 212 };
// Luck alone often reaches this, so a smaller scale would make it look like skill.
const LEAST_SCALE = 50;

/**
 * @param {Pair} pair
 * @param {string} name whose score to draw
 */
export function showGame(pair, name) {
  /** @type {["a", "b"] | ["b", "a"]} */
  const [own, other] = pair.a === name ? ["a", "b"] : ["b", "a"];
  const { last } = pair;
  const isHider = last.hider === own;
  const scores = [0];
  for (let move = 0; move < last.a.length; move++) {
    scores.push(scores[move] + ((last.a[move] !== last.b[move]) === isHider ? 1 : -1));
  }
  const score = scores[last.a.length];
  const ending = `Last game: ${signed(score)} as the ${isHider ? "hider" : "forecaster"}${forfeit(pair, own, score)}.`;
  const recent = pair.recent.map(
    ([a, b]) => `${signed(own === "a" ? a : b)}${a + b === 0 ? "" : " (abandoned)"}`,
  );
  setText(find("#game h2"), `${pair[own]} against ${pair[other]}`);
  setText(
    find("#record"),
    `${counted(pair.games, "game")}, lately ${signed(pair[`score_${own}`])} a game: ${recent.join(", ")}`,
  );
  setText(find("#ending"), ending);
  const chart = find("#game svg");
  chart.ariaLabel = `The score of ${name}, move by move. ${ending}`;
  chart.replaceChildren(...curve(scores));
  offerBits(pair, scores, name);
}

/**
 * The clause that says who abandoned the last game and what that cost. It is empty for a whole game.
 * @param {Pair} pair
 * @param {"a" | "b"} own
 * @param {number} score that of `own` in the moves that were played
 */
function forfeit(pair, own, score) {
  const played = pair.last.a.length;
  if (played === MOVES) return "";
  const [a, b] = pair.recent[pair.recent.length - 1];
  const scoreOfA = own === "a" ? score : -score;
  const leavers = [a < scoreOfA && pair.a, b < -scoreOfA && pair.b].filter(Boolean).join(" and ");
  const cost = `lost the other ${MOVES - played}, so it counts as ${signed(own === "a" ? a : b)} for ${pair[own]}`;
  const cause = leavers ? `. Then ${leavers} left or ran out of time and ${cost}` : "";
  return `, cut short after ${counted(played, "move")}${cause}`;
}

/** Leaves no name behind, in the page or in the file to download. */
export function clearGame() {
  for (const part of document.querySelectorAll("#game :is(h2, #record, #ending, svg)"))
    part.replaceChildren();
  find("#game svg").ariaLabel = null;
  const link = /** @type {HTMLAnchorElement} */ (find("#download"));
  URL.revokeObjectURL(link.href);
  link.download = "";
}

/** @param {number[]} scores from before the first move */
function curve(scores) {
  const rounded = (/** @type {number} */ most) => Math.max(1, Math.ceil(most / LEAST_SCALE)) * LEAST_SCALE;
  const [low, high] = [-rounded(-Math.min(...scores)), rounded(Math.max(...scores))];
  const x = (/** @type {number} */ move) => PLOT.left + ((PLOT.right - PLOT.left) * move) / MOVES;
  const y = (/** @type {number} */ score) =>
    PLOT.top + ((PLOT.bottom - PLOT.top) * (high - score)) / (high - low);
  // A label that would touch that of zero is left out.
  const levels = [low, 0, high].filter((score) => score === 0 || Math.abs(y(score) - y(0)) > 16);
  return [
    ...levels.flatMap((score) => [
      shape("line", { x1: x(0), x2: x(MOVES), y1: y(score), y2: y(score), class: score ? "" : "zero" }),
      shape("text", { x: x(0) - 6, y: y(score) + 5, "text-anchor": "end" }, signed(score)),
    ]),
    shape("text", { x: x(MOVES), y: PLOT.bottom + 22, "text-anchor": "end" }, `move ${MOVES}`),
    shape("polyline", {
      points: scores.map((score, move) => `${x(move).toFixed(1)},${y(score).toFixed(1)}`).join(" "),
      class: scores[scores.length - 1] < 0 ? "lost" : "",
    }),
  ];
}

/**
 * Names hold no comma or quote, and cannot start a formula.
 * @param {Pair} pair
 * @param {number[]} scores
 * @param {string} name whose scores they are
 */
function offerBits({ a, b, last }, scores, name) {
  const heading = (/** @type {string} */ who, /** @type {string} */ side) =>
    `${who} (${last.hider === side ? "hider" : "forecaster"})`;
  const lines = [...last.a].map((bit, move) => `${move + 1},${bit},${last.b[move]},${scores[move + 1]}\n`);
  const text = `move,${heading(a, "a")},${heading(b, "b")},score of ${name}\n${lines.join("")}`;
  const link = /** @type {HTMLAnchorElement} */ (find("#download"));
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `${a}-${b}.csv`.replace(":", "-");
}
