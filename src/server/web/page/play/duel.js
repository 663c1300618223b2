// A duel with a friend at a private table, with whoever is in the public queue, or with a house bot.
// The server pushes nothing, so between moves the page polls `STATE` for news of the other side.
import { find, setText } from "../dom.js";
import { BitsView } from "./bits.js";
import { ask, isBusy, TABLE_SECONDS } from "./connection.js";
import { invite } from "./invitation.js";
import { announce, notice, showState } from "./screen.js";
import { move, phaseOf, start } from "./stage.js";

/** @import {State} from "./screen.js" */

const FRIENDLY_LENGTH = 25;
const WARNING_SECONDS = 10;
/** @type {Record<string, string>} */
const VERDICTS = { win: "You won", loss: "You lost", draw: "A draw" };

/** The `NEW` of this duel, which two friends can both send again. */
let command = "";
/** The state to show while the other seat is empty. @type {State} */
let whenAlone = "inviting";
/** The keys of the latest `STATE`. @type {Record<string, string>} */
let table = {};
let sent = 0;
/** When the move clock runs out, or 0 if it is not running. */
let deadline = 0;
let endedAt = 0;

const wording = { other: "Them", above: "They lead", rate: "lost", won: "Won", lost: "Lost" };
const view = new BitsView(wording, (bit) => {
  // A move could wait at an empty table, but the friend's answer would start the clock unseen.
  if (sent >= view.length || (/table=/i.test(command) && table.partner !== "yes")) return;
  move(`MOVE ${bit}`);
  sent += 1;
  if (view.turns.length === 0) deadline = 0;
  draw();
});
find("#duel").append(view.element);

/** @type {(line: string, state?: State) => void} */
export function sit(line, state = "early") {
  [command, whenAlone] = [line, state];
  start(duel, line);
}

/** @returns {[State, string?]} */
function state() {
  const ahead = sent - view.turns.length;
  if (view.turns.length > 0 || table.commit)
    return ahead > 0 ? ["waiting", ahead > 1 ? `; ${ahead} of yours wait` : ""] : ["moving"];
  if (ahead > 0) return [table.table ? "ready" : "queued"];
  if (table.partner === "yes") return ["met", table.table ? "Your friend" : "An opponent"];
  return [table.table ? whenAlone : "queueing"];
}

function draw() {
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  setText(find("#clock"), deadline ? `${seconds} s` : "");
  if (!table.game) return;
  const [name, detail] = state();
  showState(name, detail);
  if (seconds === WARNING_SECONDS && sent === view.turns.length) announce(`${seconds} seconds left`);
  view.element.hidden = name === whenAlone;
}

setInterval(() => {
  const phase = phaseOf(duel);
  // Polling for ever would keep an abandoned page connected.
  const isOpenToRematch = phase === "over" && table.table && Date.now() - endedAt < TABLE_SECONDS * 1000;
  if (phase === "playing") draw();
  if ((phase === "playing" || isOpenToRematch) && !isBusy()) ask("STATE", { isQuiet: true });
}, 1000);

/** A reload must not take a seat at a duel that is over, or that it has just lost. */
function forgetLink() {
  if (location.search.includes("table=")) history.replaceState(history.state, "", "?duel");
}

/** @type {(reply: import("./connection.js").Reply) => import("./result.js").Result} */
function resultOf({ status, keys, comment }) {
  const [verdict, score] = [VERDICTS[keys.result], `${view.turns.length - view.lost} to ${view.lost}`];
  if (status !== "OVER") return { verdict: `${verdict}, ${score}` };
  if (keys.reason === "no_partner") {
    const review = comment.startsWith("Somebody") ? "Somebody else is waiting." : "Nobody answered.";
    return { verdict: "The duel never began", review };
  }
  const who = keys.result === "loss" || comment.startsWith("You") ? "You" : "Your opponent";
  const review = verdict && `${verdict} by forfeit, at ${score}.`;
  return { verdict: `${who} ${keys.reason === "left" ? "left" : "ran out of time"}`, review };
}

find("#invite").addEventListener("click", () => {
  const bytes = [...crypto.getRandomValues(new Uint8Array(6))];
  const name = bytes.map((byte) => "bcdfghjkmnpqrstvwxz23456789"[byte % 27]).join("");
  sit(`NEW duel table=${name} moves=${FRIENDLY_LENGTH} interactive`, "inviting");
});
find("#practise").addEventListener("click", () => sit("NEW duel opponent=mindreader moves=100"));
find("#queue").addEventListener("click", () => sit("NEW duel interactive"));
find("#exit").addEventListener("click", forgetLink);

/** @type {import("./stage.js").Game} */
export const duel = {
  name: "duel",
  rest: "menu",
  command: () => null,
  again: () => sit(command, view.turns.length > 0 ? "challenging" : whenAlone),
  press: (key) => view.press(key),

  reset() {
    [table, sent, deadline] = [{}, 0, 0];
    view.reset(100);
    view.element.hidden = true;
    draw();
    setText(find("#duel-title"), "Duel");
    setText(
      find("#duel-rule"),
      "You both play 0 or 1. One wins when the bits match, the other when they differ.",
    );
  },

  begin({ keys }, { line, isTyped }) {
    if (isTyped) [command, whenAlone] = [line, "inviting"];
    setText(find("#duel-rule"), `You win when the bits ${keys.role === "hider" ? "differ" : "match"}.`);
    view.reset(Number(keys.moves));
    if (!keys.table || whenAlone !== "inviting") return;
    invite(keys);
    // A phone may reload the page when the host comes back from sending the link.
    history.replaceState(history.state, "", `?table=${keys.table}&moves=${keys.moves}`);
  },

  observe({ keys }) {
    if (phaseOf(duel) === "over") {
      return showState(keys.rematch ? "challenged" : "finished", view.turns.length > 0 ? "a rematch" : "you");
    }
    // The server keeps the reply that ended the duel for the next move.
    if (keys.over === "yes") return void ask("GIVEUP", { isQuiet: true });
    table = keys;
    if (keys.partner === "yes") whenAlone = "early";
    deadline = keys.clock ? Date.now() + 1000 * Number(keys.clock) : 0;
    draw();
  },

  apply(reply) {
    const { status, keys, comment } = reply;
    if (keys.reason === "left" && keys.moves === "0" && comment.startsWith("They")) {
      // They may only have logged in, or lost their connection to another app.
      table = {};
      sit(command, "deserted");
      return null;
    }
    if (keys.opponent) setText(find("#duel-title"), `Duel with ${keys.opponent}`);
    if (comment === "Unrated.") notice("Your opponent is a guest, so this duel is not rated.");
    if (status !== "OVER") view.add({ yours: keys.yours, theirs: keys.theirs, isWon: status === "WON" });
    sent = Math.max(sent, view.turns.length);
    const isOver = status === "OVER" || keys.left === "0";
    deadline = isOver ? 0 : Date.now() + 1000 * Number(table.move_seconds);
    draw();
    forgetLink();
    if (!isOver) return null;
    endedAt = Date.now();
    return resultOf(reply);
  },

  patience() {
    if (table.commit) return 0;
    const seconds = Number(table.move_seconds) + (view.turns.length > 0 ? 0 : Number(table.seat_seconds));
    return seconds || TABLE_SECONDS;
  },

  cost() {
    if (view.turns.length > 0) return "You will lose the duel.";
    return table.partner === "yes" && !table.commit ? "Your opponent is here, and will see you leave." : null;
  },
};
