// The projector of one league: its standings, its crosstable, and the last game of a chosen pair.

import { counted, find, setText, showEach, signed } from "../dom.js";
import { follow } from "../live.js";
import { linkInSection } from "../section.js";
import { onChoice, showCrosstable } from "./crosstable.js";
import { clearGame, showGame } from "./game.js";

/** @typedef {import("./crosstable.js").State} State */

/** What the pair's panel says in each state. */
const PANEL = {
  unchosen: "Choose a cell to see the pair’s last game.",
  loading: "Fetching their last game…",
  shown: "",
  failed: "Their last game could not be fetched. Trying again…",
  gone: "That pair is no longer in the standings under those names. Choose another cell.",
};

const query = new URLSearchParams(location.search);
const named = query.get("league") ?? query.get("board")?.replace(/^\s*league-/i, "");
const league = named?.trim().toLowerCase() || "house";
const api = `api/leagues/${encodeURIComponent(league)}`;
const leagueChoice = /** @type {HTMLSelectElement} */ (find("#league"));
/** An entrant and an opponent. @type {[string, string] | undefined} */
let chosen;
/** @type {State | undefined} */
let latest;
/** @type {keyof typeof PANEL} */
let panel = "unchosen";
let requests = 0;

/** @param {State} state */
function show(state) {
  const isEmpty = state.rows.length === 0;
  find("#notice").hidden = !isEmpty;
  find("#standings").hidden = find("#side").hidden = isEmpty;
  setText(find("#notice h2"), state.exists ? "No game has been played yet" : "No league has this name yet");
  const prospect = state.closed ? "The league is closed." : "The first game will appear here.";
  const others = state.leagues.filter((each) => each.league !== league);
  setText(find("#notice p"), others.length > 0 ? `${prospect} The other leagues are:` : prospect);
  showLeagues(others);
  setText(
    find("#summary"),
    `${counted(state.players, "entrant")}${state.closed ? " · final standings" : ""}`,
  );
  find("#entry").hidden = state.closed;

  const rest = state.rows.slice(state.cells.length);
  find("#rest").hidden = rest.length === 0;
  showEach(find("#rest ul"), "#rest-template", rest, (item, row) => {
    setText(find(".rank", item), row.rank);
    setText(find(".name", item), row.name);
    setText(find("strong", item), signed(row.score));
  });
  showCrosstable(state, chosen);
}

/** @param {State["leagues"]} others */
function showLeagues(others) {
  showEach(find("#notice ul"), "#league-template", others, (item, { league, players, closed }) => {
    setText(find("a", item), league);
    find("a", item).setAttribute("href", linkInSection({ league }));
    setText(find("span", item), `${counted(players, "entrant")}${closed ? ", closed" : ""}`);
  });
  leagueChoice.hidden = others.length === 0;
  const names = ["Other leagues", ...others.map((each) => each.league)];
  showEach(leagueChoice, "#option-template", names, setText, (name) => name);
}

/** @param {keyof typeof PANEL} state */
function showPanel(state) {
  panel = state;
  setText(find("#hint"), PANEL[state]);
  find("#hint").hidden = state === "shown";
  find("#game").hidden = state !== "shown";
  if (state !== "shown") clearGame();
}

/** Fetches and draws the chosen pair. Only the latest request may draw. @param {[string, string]} names */
async function refreshPair([a, b]) {
  const request = ++requests;
  const pair = await fetch(`${api}/pair?${new URLSearchParams({ a, b })}`)
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  if (request !== requests || !chosen) return;
  const isAwaited = panel === "loading";
  showPanel(pair ? "shown" : "failed");
  if (pair) showGame(pair, a);
  if (pair && isAwaited) find("#game").scrollIntoView({ block: "nearest" });
}

/** Keeps the panel in step with the standings. @type {(state: State, before?: State) => void} */
function followPair(state, before) {
  if (!chosen) return;
  const names = [...state.rows.map(({ name }) => name), ...state.bots];
  /** @param {State} [each] */
  const games = (each) => each?.rows.find(({ name }) => name === chosen?.[0])?.rounds;
  if (!chosen.every((name) => names.includes(name))) {
    chosen = undefined;
    showPanel("gone");
  } else if (panel === "failed" || games(state) !== games(before)) {
    refreshPair(chosen);
  }
}

document.title = `League ${league} · guessd`;
find("h1 a").setAttribute("href", linkInSection());
for (const element of document.querySelectorAll(".league-name")) setText(element, league);
showPanel("unchosen");
onChoice((names) => {
  chosen = names;
  if (latest) show(latest);
  showPanel("loading");
  refreshPair(names);
});
find("#columns").addEventListener("change", () => latest && show(latest));
leagueChoice.addEventListener("change", () => {
  const link = linkInSection({ league: leagueChoice.value });
  // Back may bring this page out of the browser's cache as it was left.
  leagueChoice.selectedIndex = 0;
  location.assign(link);
});
// The stream sends null while nothing changes.
follow(`${api}/events`, (/** @type {State | null} */ state) => {
  const before = latest;
  latest = state ?? latest;
  if (latest) followPair(latest, before);
  if (state) show(state);
});
