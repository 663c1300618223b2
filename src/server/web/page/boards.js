// The boards: in turns on a projector, all at once on a phone, or one that is pinned, whole and searchable.
import { counted, find, setText, showEach, signed } from "./dom.js";
import { chunks, linkTo, projector, query } from "./state.js";

/** @import {Board, Row, State} from "./state.js" */

// What fits a projector at a size that the back row can read.
const ROWS_PER_TABLE = 10;
const TABLES_PER_TURN = 2;
// The stream has only a board's first rows. The rest are asked for this often.
const WHOLE_BOARD_MS = 5_000;

const pin = query.get("board")?.trim() || null;
const search = /** @type {HTMLInputElement} */ (find("#search"));
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `500 100px ${getComputedStyle(document.body).fontFamily}`;

/** @type {Board[]} */
let boards = [];
/** The boards whose turn it is. By name, so that a board that gets its first player moves none of them. */
let inTurn = /** @type {string[]} */ ([]);
/** @type {Row[]} */
let wholeBoard = [];
let fetchedAt = 0;
let hasAliases = false;

/**
 * The columns that these rows have keys for. `extra` is the one that a narrow table does without.
 * @param {Row[]} rows
 * @returns {Record<"detail" | "extra", {heading: string, of: (row: Row) => string | number}>}
 */
function columns(rows) {
  if (rows.some((row) => row.rating !== undefined)) {
    return {
      detail: {
        heading: "W–L–D",
        of: (row) => [row.wins, row.losses, row.draws].map((n) => compact(n ?? 0)).join("–"),
      },
      extra: { heading: "Rating", of: (row) => Math.round(row.rating ?? 0) },
    };
  }
  const hasBest = rows.some((row) => row.best !== undefined);
  return {
    detail: { heading: "Rounds", of: (row) => compact(row.rounds) },
    extra: { heading: hasBest ? "Best" : "", of: (row) => row.best ?? (hasBest ? "–" : "") },
  };
}

/** @type {(table: HTMLElement, rows: Row[], board: Board) => void} */
function showTable(table, rows, board) {
  const { detail, extra } = columns(board.rows);
  table.setAttribute("aria-label", `${board.title}, from rank ${rows[0].rank}`);
  setText(find("thead .detail", table), detail.heading);
  setText(find("thead .extra", table), extra.heading);
  showEach(find("tbody", table), "#row-template", rows, (line, row) => {
    const name = find(".name span", line);
    // The style sheet sizes a name from its width, so that none is cut.
    if (name.textContent !== row.name)
      name.style.setProperty("--ems", `${ruler.measureText(row.name).width / 100}`);
    setText(name, row.name);
    line.dataset.rank = String(row.rank);
    setText(find(".rank span", line), row.rank);
    setText(find(".extra", line), extra.of(row));
    setText(find(".detail", line), detail.of(row));
    setText(find(".score", line), signed(row.score));
  });
}

/** The rows of the pinned board that match the search. @param {Board} board */
function pinnedRows(board) {
  const wanted = search.value.trim().toLowerCase();
  const needsMore = board.players > board.rows.length && (wanted !== "" || !projector.matches);
  if (needsMore && Date.now() - fetchedAt >= WHOLE_BOARD_MS) fetchWhole(board);
  const rows = needsMore && wholeBoard.length > 0 ? wholeBoard : board.rows;
  return { rows: rows.filter((row) => row.name.toLowerCase().includes(wanted)), searched: rows.length };
}

/** @param {Board} board */
async function fetchWhole({ board }) {
  fetchedAt = Date.now();
  try {
    wholeBoard = (await (await fetch(`api/boards/${board}`)).json()).rows ?? [];
  } catch {
    // The rows in hand will do until the next try, and the status line tells of an outage.
    return;
  }
  redraw();
}

/** @type {(card: HTMLElement, board: Board, isAlone: boolean) => void} */
function showBoard(card, board, isAlone) {
  const { rows, searched } = pin ? pinnedRows(board) : { rows: board.rows, searched: 0 };
  card.dataset.board = board.board;
  setText(find("h2 a", card), board.title);
  setText(find(".players", card), counted(board.players, "player"));
  setText(find(".command code", card), board.command);
  for (const link of card.querySelectorAll("a")) link.href = linkTo(board.board);

  const among = searched < board.players ? ` among the first ${searched.toLocaleString("en")}` : "";
  const advice = hasAliases ? " These names are aliases, not logins. The reply to LOGIN gives yours." : "";
  const vacancy = board.players === 0 ? "Nobody is on this board yet." : `No such name${among}.${advice}`;
  setText(find(".vacant", card), vacancy);
  find(".vacant", card).hidden = rows.length > 0;
  const more = find(".more", card);
  more.hidden = pin !== null || projector.matches || board.players <= ROWS_PER_TABLE;
  setText(more, `Find your rank among all ${board.players.toLocaleString("en")}`);

  const rowsPerTable = pin && !projector.matches ? Math.max(1, rows.length) : ROWS_PER_TABLE;
  const tables = chunks(rows, rowsPerTable).slice(0, isAlone && projector.matches ? TABLES_PER_TURN : 1);
  showEach(find(".tables", card), "#table-template", tables, (table, part) => showTable(table, part, board));
}

const played = () => boards.filter((board) => board.rows.length > 0);

/** Gives the turn to the boards after those that have it. */
export function turnBoards() {
  const names = played().map(({ board }) => board);
  const next = names.indexOf(inTurn.at(-1) ?? "") + 1;
  inTurn = [...names.slice(next), ...names.slice(0, next)].slice(0, TABLES_PER_TURN);
}

export const boardsInTurn = () => inTurn;

/** Gives the turn to these boards. @param {string[]} names */
export function holdBoards(names) {
  inTurn = names;
}

/** Nobody scrolls a projector, so there the boards take turns. */
function shownBoards() {
  if (pin) {
    const word = pin.toLowerCase();
    return boards.filter((each) => [each.board, ...each.short_names].includes(word)).slice(0, 1);
  }
  if (!projector.matches) return played();
  const names = played().map(({ board }) => board);
  inTurn = [...new Set([...inTurn.filter((name) => names.includes(name)), ...names])].slice(
    0,
    TABLES_PER_TURN,
  );
  return boards.filter(({ board }) => inTurn.includes(board));
}

/** Returns whether some boards wait for their turn. @param {Pick<State, "boards" | "aliases">} state */
export function showBoards(state) {
  [boards, hasAliases] = [state.boards, state.aliases];
  search.placeholder = hasAliases ? "Find an alias" : "Find a name";
  const shown = shownBoards();
  const isAlone = shown.length === 1;
  /** @type {(board: Board) => string} */
  const nameOf = ({ board }) => board;
  showEach(
    find("#boards"),
    "#board-template",
    shown,
    (card, board) => showBoard(card, board, isAlone),
    nameOf,
  );

  const hasRoom = shown.length === 0 || (isAlone && shown[0].rows.length <= ROWS_PER_TABLE);
  find("#welcome").hidden = pin !== null || !hasRoom;

  find("#unknown").hidden = pin === null || isAlone;
  setText(find("#unknown-name"), pin ?? "");
  search.hidden = pin === null || !isAlone;
  find("#unpin").hidden = pin === null;
  find("#unpin").setAttribute("href", linkTo(null));
  /** @type {(tab: HTMLElement, board: Board) => void} */
  const showTab = (tab, board) => {
    setText(tab, board.board);
    tab.setAttribute("href", linkTo(board.board));
    tab.setAttribute("aria-current", String(shown.includes(board) && (pin !== null || projector.matches)));
  };
  showEach(find("nav"), "#tab-template", pin ? boards : played(), showTab, nameOf);
  if (pin && isAlone) document.title = `${shown[0].title} · guessd`;
  return pin === null && shown.length < played().length;
}

const redraw = () => showBoards({ boards, aliases: hasAliases });

document.body.classList.toggle("pinned", pin !== null);
search.addEventListener("input", redraw);
