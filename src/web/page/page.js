// Shows the state that `events` streams. Elements are updated in place, so that focus and selection
// survive an update, and the server's words only ever reach the page as text.
import { drawChart } from "./chart.js";

// The server speaks at least every 5 s, so this is two missed messages.
const SILENCE_MS = 12_000;
// Retries are spread out, so that a whole class does not return in the same instant.
const RETRY_MS = 1_000;
const RETRY_SPREAD_MS = 2_000;
// Long enough to find one's name on two boards.
const TURN_MS = 10_000;
// What fits a projector at a size that the back row can read.
const ROWS_PER_TABLE = 10;
const TABLES_PER_TURN = 2;
const TASKS_PER_TURN = 3;
// Longer names are set smaller before they are cut short.
const LONG_NAME = 17;
// The clock changes colour in time for one more try.
const CLOSING_SECONDS = 300;

const find = (selector, within = document) => within.querySelector(selector);
const pin = new URLSearchParams(location.search).get("board")?.trim() || null;
// The same query as in page.css: a screen that shows everything without scrolling.
const projector = matchMedia("(min-width: 1000px) and (min-height: 560px) and (min-aspect-ratio: 5/4)");

let state = null;
let receivedAt = 0;
let turn = 0;
let paused = false;

function setText(element, value) {
  const text = String(value);
  if (element.textContent !== text) element.textContent = text;
}

/** Keeps one copy of a template in `parent` for each item, and calls `show` on each pair. */
function showEach(parent, templateId, items, show) {
  const template = find(templateId).content.firstElementChild;
  const copies = [...parent.children].filter((child) => child.dataset.template === templateId);
  for (const spare of copies.slice(items.length)) spare.remove();
  items.forEach((item, index) => {
    const copy = copies[index] ?? parent.appendChild(template.cloneNode(true));
    copy.dataset.template = templateId;
    show(copy, item);
  });
}

function chunks(items, size) {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}

/** Nobody scrolls a projector, so there the items take turns. */
function thisTurn(items, size) {
  if (!projector.matches || items.length <= size) return items;
  const turns = chunks(items, size);
  return turns[turn % turns.length];
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const signed = (number) => String(number).replace("-", "−");
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const linkTo = (board) => `?board=${encodeURIComponent(board.board)}`;

/** A board's wording and columns. `extra` is the column that a narrow table does without. */
function describe({ board }) {
  const [game, variant] = board.split("-");
  const rounds = { heading: "Rounds", of: (row) => compact(row.rounds) };
  if (game === "guess") {
    const best = { heading: "Best", of: (row) => row.best ?? "–" };
    return { title: `Guess 1–${variant}`, command: `NEW guess ${variant}`, detail: rounds, extra: best };
  }
  if (game === "forecast") {
    return { title: `Fool ${variant}`, command: `NEW forecast ${variant}`, detail: rounds };
  }
  const record = (row) => [row.wins, row.losses, row.draws].map(compact).join("–");
  return {
    title: "Duels",
    command: "NEW duel",
    detail: { heading: "W–L–D", of: record },
    extra: { heading: "Rating", of: (row) => Math.round(row.rating) },
  };
}

function showTable(table, rows, { title, detail, extra }) {
  table.setAttribute("aria-label", `${title}, from rank ${rows[0].rank}`);
  setText(find("thead .detail", table), detail.heading);
  setText(find("thead .extra", table), extra?.heading ?? "");
  showEach(table.tBodies[0], "#row-template", rows, (line, row) => {
    const name = find(".name", line);
    setText(name, row.name);
    name.title = row.name;
    name.classList.toggle("long", row.name.length > LONG_NAME);
    line.dataset.rank = row.rank;
    setText(find(".rank span", line), row.rank);
    setText(find(".extra", line), extra?.of(row) ?? "");
    setText(find(".detail", line), detail.of(row));
    setText(find(".score", line), signed(row.score));
  });
}

function showBoard(card, board, alone) {
  const wording = describe(board);
  card.dataset.board = board.board;
  setText(find("h2 a", card), wording.title);
  find("h2 a", card).href = linkTo(board);
  setText(find(".players", card), counted(board.players, "player"));
  setText(find(".command code", card), wording.command);
  find(".vacant", card).hidden = board.rows.length > 0;
  const rowsPerTable = pin && !projector.matches ? Math.max(1, board.rows.length) : ROWS_PER_TABLE;
  const tables = chunks(board.rows, rowsPerTable).slice(0, alone && projector.matches ? TABLES_PER_TURN : 1);
  showEach(find(".tables", card), "#table-template", tables, (table, rows) =>
    showTable(table, rows, wording),
  );
}

/** Returns whether some boards wait for their turn. */
function showBoards() {
  const played = state.boards.filter((board) => board.rows.length > 0);
  const pinned = state.boards.filter((board) => board.board === pin?.toLowerCase());
  const shown = pin ? pinned : thisTurn(played, TABLES_PER_TURN);
  const alone = shown.length === 1;
  showEach(find("#boards"), "#board-template", shown, (card, board) => showBoard(card, board, alone));
  const roomToSpare = shown.length === 0 || (alone && shown[0].rows.length <= ROWS_PER_TABLE);
  find("#welcome").hidden = pin !== null || !roomToSpare;
  find("#unknown").hidden = pin === null || pinned.length > 0;
  setText(find("#unknown-name"), pin ?? "");
  find("#unpin").hidden = pin === null;
  showEach(find("nav"), "#tab-template", pin ? state.boards : played, (tab, board) => {
    setText(tab, board.board);
    tab.href = linkTo(board);
    tab.setAttribute("aria-current", shown.includes(board) && (pin !== null || projector.matches));
  });
  if (pinned.length > 0) document.title = `${describe(pinned[0]).title} · guessd`;
  return pin === null && shown.length < played.length;
}

function showTask(item, task, students) {
  setText(find("h3", item), task.name);
  setText(find(".worth", item), task.extra_credit ? `+${task.points} extra` : counted(task.points, "point"));
  setText(find(".passed strong", item), task.passed);
  setText(find(".passed span", item), students > 0 ? `of ${students}` : "passed");
  setText(find(".description", item), task.description);
  find(".description", item).title = task.description;
  const bar = find("progress", item);
  bar.hidden = students === 0;
  bar.max = Math.max(1, students);
  bar.value = task.passed;
  bar.setAttribute("aria-label", `Students who passed ${task.name}`);
}

/** Returns whether some tasks wait for their turn. */
function showLab() {
  const { lab } = state;
  find("#lab").hidden = !lab;
  if (!lab) return false;
  setText(find("#lab-name"), lab.name);
  const shown = thisTurn(lab.tasks, TASKS_PER_TURN);
  showEach(find("#tasks"), "#task-template", shown, (item, task) => showTask(item, task, lab.students));
  showLabClock();
  return shown.length < lab.tasks.length;
}

function duration(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return counted(Math.floor(hours / 24), "day");
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

/** Counts down from the last message, so the viewer's own clock may be set wrong. */
function showLabClock() {
  if (!state?.lab) return;
  const elapsed = Math.max(0, Date.now() - receivedAt) / 1000;
  const left = (seconds) => (seconds === null ? null : Math.max(0, Math.ceil(seconds - elapsed)));
  const [opens, closes] = [left(state.lab.opens_in), left(state.lab.closes_in)];
  let [clock, phase] = ["Open", ""];
  if (opens > 0) [clock, phase] = [duration(opens), "until it opens"];
  else if (closes > 0) [clock, phase] = [duration(closes), "left"];
  else if (closes === 0) clock = "Closed";
  setText(find("#lab-clock"), clock);
  setText(find("#lab-phase"), phase);
  find("#lab-clock").classList.toggle("closing", phase === "left" && closes <= CLOSING_SECONDS);
}

function showChart() {
  if (state) drawChart(find("#chart"), state.forecasters);
}

function showState() {
  if (!state) return;
  find("#waiting").hidden = true;
  for (const part of [".join", ".online", "#boards", "#forecasters"]) find(part).hidden = false;
  setText(find("#join"), state.join);
  find("#join").style.setProperty("--characters", state.join.length);
  setText(find("#online"), state.online.toLocaleString("en"));
  const takingTurns = [showBoards(), showLab()];
  find("#pause").hidden = !takingTurns.includes(true);
  showChart();
}

function showConnection(live) {
  document.body.dataset.connection = live ? "live" : "stale";
  const time = new Date(receivedAt).toLocaleTimeString([], { timeStyle: "short" });
  const trouble = state ? `Stale: no update since ${time}.` : "The server does not answer.";
  setText(find("#status"), live ? "Live" : `${trouble} Reconnecting…`);
}

// EventSource gives up for good after a 503 and never notices a silent peer, so the retrying is ours.
function connect() {
  const events = new EventSource("events");
  let watchdog = setTimeout(retry, SILENCE_MS);
  function retry() {
    clearTimeout(watchdog);
    events.close();
    showConnection(false);
    setTimeout(connect, RETRY_MS + Math.random() * RETRY_SPREAD_MS);
  }
  events.onerror = retry;
  events.onmessage = (message) => {
    state = JSON.parse(message.data);
    receivedAt = Date.now();
    clearTimeout(watchdog);
    watchdog = setTimeout(retry, SILENCE_MS);
    showConnection(true);
    showState();
  };
}

find("#pause").addEventListener("click", () => {
  paused = !paused;
  setText(find("#pause"), paused ? "Resume" : "Pause");
});
setInterval(() => {
  // A link must not turn into another board's while the keyboard is on it.
  if (paused || find("#boards :focus-visible")) return;
  turn += 1;
  showState();
}, TURN_MS);
// Several ticks a second, or the clock would now and then skip one.
setInterval(showLabClock, 250);
projector.addEventListener("change", showState);
new ResizeObserver(showChart).observe(find(".plot"));
connect();
