// The scoreboard. Elements are updated in place, so that focus and selection survive an update.
import { playAddress, qrCode } from "./address.js";
import { boardsInTurn, holdBoards, showBoards, turnBoards } from "./boards.js";
import { drawChart } from "./chart.js";
import { find, setText, showEach } from "./dom.js";
import { holdTasks, showLabs, showSections, tasksInTurn, turnTasks } from "./lab.js";
import { follow } from "./live.js";
import { linkInSection } from "./section.js";
import { projector, query } from "./state.js";

// Long enough to find one's name on two boards.
const TURN_MS = 10_000;
// Anybody can start a league, so only the largest are named. A league's own page lists them all.
const MOST_LEAGUES = 2;

/** @type {import("./state.js").State | null} */
let state = null;
let receivedAt = 0;
/** What Pause holds, or null. It lives in the history entry, and so outlives a reload. @type {{boards: string[], tasks: string} | null} */
let held = history.state;

const showLabsNow = () => state !== null && showLabs(state, Math.max(0, Date.now() - receivedAt) / 1000);
const showChart = () => state && drawChart(find("#chart"), state.forecasters);

/** @param {import("./state.js").League[]} leagues */
function showLeagues(leagues) {
  const played = leagues.filter(({ players }) => players > 0);
  played.sort((a, b) => Number(a.closed) - Number(b.closed) || b.players - a.players);
  find("#leagues").hidden = played.length === 0;
  showEach(
    find("#leagues"),
    "#league-template",
    played.slice(0, MOST_LEAGUES),
    (link, { league }) => {
      setText(link, `League ${league}`);
      link.setAttribute("href", linkInSection({ league }));
    },
    ({ league }) => league,
  );
}

function showState() {
  if (!state) return;
  find("#waiting").hidden = true;
  for (const part of [".join", ".online", "#boards", "#side"]) find(part).hidden = false;
  setText(find("#join"), state.join);
  find("#join").style.setProperty("--characters", String(state.join.length));
  setText(find("#online"), state.online.toLocaleString("en"));
  const url = playAddress(state);
  for (const image of document.querySelectorAll(".qr")) {
    if (image.getAttribute("src") !== qrCode(url)) image.setAttribute("src", qrCode(url));
  }
  // Browsers assume http.
  const address = url.replace(/^http:\/\//, "");
  for (const place of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".address"))) {
    if (place.textContent === address) continue;
    const pieces = address.split(/(?=[.:/]\w)/);
    place.replaceChildren(...pieces.flatMap((piece) => [piece, document.createElement("wbr")]));
    place.style.setProperty("--characters", String(address.length));
  }
  showEach(find("#welcome dl"), "#command-template", state.games, (item, { command, summary }) => {
    setText(find("code", item), command);
    setText(find("dd", item), summary);
  });
  showLeagues(state.leagues);
  showSections(state);
  const takingTurns = [showBoards(state), showLabsNow()];
  setText(find("#pause"), held ? "Resume" : "Pause");
  find("#pause").hidden = !takingTurns.includes(true);
  showChart();
}

find("h1 a").setAttribute("href", linkInSection());
if (held) {
  holdBoards(held.boards);
  holdTasks(held.tasks);
}
find("#pause").addEventListener("click", () => {
  held = held ? null : { boards: boardsInTurn(), tasks: tasksInTurn() };
  history.replaceState(held, "");
  showState();
});
const poster = /** @type {HTMLDialogElement} */ (find("#poster"));
find("#enlarge").addEventListener("click", () => poster.showModal());
poster.addEventListener("click", () => poster.close());

setInterval(() => {
  // A link must not vanish while the keyboard is on it.
  if (!state || held || document.querySelector("#boards :focus-visible")) return;
  turnTasks(state);
  turnBoards();
  showState();
}, TURN_MS);
// Several ticks a second, or the clock would now and then skip one.
setInterval(showLabsNow, 250);
projector.addEventListener("change", showState);
new ResizeObserver(showChart).observe(find(".plot"));

const filter = String(new URLSearchParams([...query].filter(([key]) => key === "lab" || key === "section")));
follow(filter ? `events?${filter}` : "events", (/** @type {import("./state.js").State} */ latest) => {
  [state, receivedAt] = [latest, Date.now()];
  showState();
});
