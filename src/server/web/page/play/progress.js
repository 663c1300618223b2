// The player's ranks and lab tasks, from the replies to `ME` and `LAB`.
import { find, setText, showEach, signed } from "../dom.js";
import { about, ask, isWaiting, on } from "./connection.js";

/** @import {Reply} from "./connection.js" */

/** The player's fewest attempts, by board. @type {Map<string, string>} */
export const bests = new Map();

const QUIET = { isQuiet: true };

let isUnscored = false;

/** Asks for everything again, for a new name. */
export function refresh() {
  bests.clear();
  ask("ME", QUIET).then(showRanks);
  ask("LAB", QUIET).then(showLab);
}

/** @param {Reply | null} reply */
async function showRanks(reply) {
  if (reply?.status !== "END") return;
  for (const { keys } of reply.rows) if (keys.best) bests.set(keys.board, keys.best);
  const { titles } = await about;
  find("#ranks-advice").hidden = reply.rows.length > 0;
  showEach(find("#ranks ul"), "#rank-template", reply.rows, (item, { keys }) => {
    const link = find("a", item);
    setText(link, titles?.[keys.board] ?? keys.board);
    link.setAttribute("href", `./?board=${keys.board}`.replace("?board=league-", "?league="));
    setText(find("strong", item), `#${keys.rank}`);
    setText(find("span", item), `of ${keys.players} · score ${signed(keys.score)}`);
  });
}

/** @param {Reply | null} reply */
function showLab(reply) {
  if (reply?.status !== "END") return;
  find("#lab").hidden = reply.rows.length === 0;
  setText(find("#lab-summary"), `${reply.keys.points} of ${reply.keys.of} points. ${reply.comment}`);
  const hasSeveral = new Set(reply.rows.map(({ keys }) => keys.lab)).size > 1;
  showEach(find("#lab ul"), "#task-template", reply.rows, (item, { keys, comment }) => {
    const isPassed = keys.passed === "yes";
    const name = hasSeveral ? `${keys.lab}: ${keys.task}` : keys.task;
    item.classList.toggle("passed", isPassed);
    setText(find("h3", item), keys.extra ? `${name} (extra)` : name);
    setText(
      find(".progress", item),
      isPassed ? `Passed${keys.credit ? `, ${keys.credit}%` : ""}` : keys.progress,
    );
    setText(find(".instruction", item), comment);
  });
}

function refreshLab() {
  if (!find("#lab").hidden && !isWaiting()) ask("LAB", QUIET).then(showLab);
}

on("reply", ({ status, keys }) => {
  if (status === "END" || keys.name) return;
  // A ranked round that `NEW` replaces is scored without a word.
  if (keys.rank || (keys.game && isUnscored)) ask("ME", QUIET).then(showRanks);
  if (keys.rank || keys.game) isUnscored = keys.ranked === "yes";
  if (keys.passed || keys.pending || keys.run) refreshLab();
});
find("#lab button").addEventListener("click", refreshLab);
// A student's program passes its tasks in another window.
addEventListener("focus", refreshLab);
