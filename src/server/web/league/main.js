// The projector of one league: its standings, its crosstable, and the last game of a chosen pair.
import { counted, find, setText, showEach, signed } from "../dom.js";
import { follow } from "../live.js";
import { onChoice, showCrosstable } from "./crosstable.js";
import { showGame } from "./game.js";

/** @typedef {import("./crosstable.js").State} State */

const league = (new URLSearchParams(location.search).get("league") || "house").toLowerCase();
const api = `api/leagues/${encodeURIComponent(league)}`;
/** An entrant and an opponent. @type {[string, string] | undefined} */
let chosen;
/** @type {State | undefined} */
let latest;

/** @param {State} state */
function show(state) {
  const isEmpty = state.rows.length === 0;
  find("#notice").hidden = !isEmpty;
  find("#standings").hidden = find("#side").hidden = isEmpty;
  setText(find("#notice h2"), state.exists ? "No game has been played yet" : "No league has this name yet");
  setText(find("#notice p"), state.closed ? "The league is closed." : "The first game will appear here.");
  setText(
    find("#summary"),
    `${counted(state.players, "entrant")}${state.closed ? " · final standings" : ""}`,
  );
  find("#entry").hidden = state.closed;
  showCrosstable(state, chosen);

  const rest = state.rows.slice(state.cells.length);
  find("#rest").hidden = rest.length === 0;
  showEach(find("#rest ul"), "#rest-template", rest, (item, row) => {
    setText(find(".rank", item), row.rank);
    setText(find(".name", item), row.name);
    setText(find("strong", item), signed(row.score));
  });
}

/** @param {[string, string]} names */
async function choose(names) {
  chosen = names;
  if (latest) show(latest);
  const query = new URLSearchParams({ a: names[0], b: names[1] });
  const pair = await fetch(`${api}/pair?${query}`)
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  if (chosen !== names) return;
  setText(find("#hint"), "That game could not be fetched. Choose it again.");
  find("#hint").hidden = Boolean(pair);
  find("#game").hidden = !pair;
  if (pair) showGame(pair, names[0]);
}

document.title = `League ${league} · guessd`;
for (const element of document.querySelectorAll(".league-name")) setText(element, league);
onChoice(choose);
follow(`${api}/events`, (/** @type {State | null} */ state) => {
  if (!state) return;
  latest = state;
  show(state);
});
