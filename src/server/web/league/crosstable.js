// The standings, with each leader's scores against every opponent as a heat map.
import { counted, find, setText, showEach, signed } from "../dom.js";

/**
 * @typedef {{rank: number, name: string, score: number, rounds: number, opponents: number}} Row
 * @typedef {object} State
 * @property {boolean} exists
 * @property {boolean} closed
 * @property {number} players
 * @property {Row[]} rows
 * @property {number} rivals how many of the first rows are also columns, before the house bots
 * @property {string[]} bots
 * @property {(number | null)[][]} cells for the first rows; null where the two have not met
 * @property {[number, number][]} forfeits the row and column of each cell that counts an abandoned game
 * @property {import("../state.js").League[]} leagues
 * @typedef {{name: string, label: string | number, isBot: boolean}} Column
 */

const BEST_SCORE = 1000;
const LONGEST_UNBROKEN_NAME = 20;
// With no more rows than this, a narrow projector has the legend below the table, which can then be wider.
const MOST_ROWS_ABOVE_LEGEND = 18;
/** @type {Record<string, [number, number] | undefined>} */
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const table = /** @type {HTMLTableElement} */ (find("#crosstable"));
const columnChoice = /** @type {HTMLSelectElement} */ (find("#columns"));

/** Says so if the style sheet has found the cells too narrow for their numbers. */
function showCrowding() {
  const cell = table.querySelector("button");
  find("#crowded").hidden = !cell || getComputedStyle(cell).fontSize !== "0px";
  const advice = columnChoice.value === "all" ? "Choose a cell, or fewer opponents." : "Choose a cell.";
  setText(find("#crowded"), `The numbers do not fit. ${advice}`);
}
addEventListener("resize", showCrowding);

/**
 * @param {State} state
 * @param {[string, string]} [chosen] an entrant and an opponent
 */
export function showCrosstable({ rows, rivals, bots, cells, forfeits }, chosen) {
  const opponents = [
    ...rows.slice(0, rivals).map(({ name, rank }) => ({ name, label: rank, isBot: false })),
    ...bots.map((name) => ({ name, label: name.replace("house:", ""), isBot: true })),
  ];
  columnChoice.hidden = rivals === 0;
  const wanted = rivals === 0 ? "all" : columnChoice.value;
  const columns = opponents
    .map((opponent, place) => ({ ...opponent, place }))
    .filter(({ isBot }) => wanted === "all" || isBot === (wanted === "bots"));
  const marked = new Set(forfeits.map(String));
  find("#forfeits").hidden = marked.size === 0;
  document.body.classList.toggle("few", cells.length <= MOST_ROWS_ABOVE_LEGEND);
  document.body.style.setProperty("--rows", String(cells.length));
  document.body.style.setProperty("--columns", String(columns.length));
  showEach(find("thead tr", table), "#column-template", columns, (heading, column) => {
    heading.classList.toggle("bot", column.isBot);
    heading.title = heading.ariaLabel = column.name;
    setText(find("span", heading), column.label);
  });

  const focused = /** @type {HTMLElement} */ (document.activeElement).dataset;
  const [own, opponent] = [focused.own, focused.opponent];
  const leaders = cells.map((scores, place) => ({ ...rows[place], place, scores }));
  showEach(find("tbody", table), "#row-template", leaders, (line, row) => {
    setText(find(".rank", line), row.rank);
    setText(find(".score", line), signed(row.score));
    const name = find(".name", line);
    setText(name, row.name);
    name.title = `${counted(row.rounds, "game")} with ${counted(row.opponents, "opponent")}`;
    name.classList.toggle("long", row.name.length > LONGEST_UNBROKEN_NAME);
    showEach(line, "#cell-template", columns, (cell, column) => {
      cell.classList.toggle("bot", column.isBot);
      const button = /** @type {HTMLButtonElement} */ (cell.firstElementChild);
      const hasForfeit = marked.has(String([row.place, column.place]));
      showCell(button, row.name, column.name, row.scores[column.place], hasForfeit);
      button.ariaPressed = String(row.name === chosen?.[0] && column.name === chosen[1]);
      // Cells keep their places as ranks change, so the focus has to follow its pair.
      if (row.name === own && column.name === opponent) button.focus({ preventScroll: true });
    });
  });
  const stop = table.querySelector('[aria-pressed="true"]') ?? table.querySelector("button:enabled");
  stop?.setAttribute("tabindex", "0");
  showCrowding();
}

/**
 * @param {HTMLButtonElement} button
 * @param {string} own
 * @param {string} opponent
 * @param {number | null} score
 * @param {boolean} hasForfeit
 */
function showCell(button, own, opponent, score, hasForfeit) {
  // The root spreads out the small leads, which are the common ones.
  const heat = Math.sqrt(Math.abs(score ?? 0) / BEST_SCORE);
  Object.assign(button.dataset, { own, opponent });
  button.disabled = score === null;
  button.tabIndex = -1;
  button.className = own === opponent ? "own" : (score ?? 0) < 0 ? "lost" : "won";
  button.classList.toggle("forfeit", hasForfeit);
  button.classList.toggle("widest", score === -BEST_SCORE);
  button.style.setProperty("--heat", `${Math.round(heat * 100)}%`);
  const result =
    score === null ? "no game" : `${signed(score)}${hasForfeit ? ", with an abandoned game" : ""}`;
  button.title = button.ariaLabel = `${own} against ${opponent}: ${result}`;
  setText(button, score === null ? "" : signed(score));
}

/**
 * The table is one stop for the Tab key, and the arrow keys move within it.
 * @param {(names: [string, string]) => void} choose
 */
export function onChoice(choose) {
  table.addEventListener("click", ({ target }) => {
    const { own, opponent } = /** @type {HTMLElement} */ (target).dataset;
    if (own && opponent) choose([own, opponent]);
  });
  table.addEventListener("keydown", (event) => {
    const step = STEPS[event.key];
    let cell = /** @type {HTMLElement} */ (event.target).closest("td");
    while (step && cell) {
      event.preventDefault();
      const line = /** @type {HTMLTableRowElement} */ (cell.parentElement);
      cell = table.rows[line.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
      const button = /** @type {HTMLElement | null} */ (cell?.querySelector("button:enabled"));
      if (button) return button.focus();
    }
  });
}
