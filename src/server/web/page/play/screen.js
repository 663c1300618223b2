// What the page says around a game: its named state, notes, and words for a screen reader.
import { find, setText } from "../dom.js";

/** Each state's sentence, in which `%` stands for a detail, and the button that leads out of it. */
const STATES = {
  idle: ["Your first move starts the round.", ""],
  stopped: ["No round is under way.", "Start"],
  starting: ["Starting…", "Cancel"],
  offline: ["Waiting for the connection…", "Cancel"],
  playing: ["%", "Give up"],
  over: ["%", ""],
  menu: ["Choose whom to play.", ""],
  inviting: ["Waiting for your friend. No clock runs yet.", "Cancel"],
  early: ["Nobody is at this link. Your friend may be back soon, or that duel is over.", "Cancel"],
  deserted: ["Your friend has left the table. Waiting for them to return.", "Cancel"],
  challenging: ["Waiting for your friend to accept a rematch.", "Cancel"],
  queueing: ["Nobody else is here yet. You may move first.", "Cancel"],
  queued: ["Your move is in. Nobody has answered it yet.", "Cancel"],
  met: ["% is here. Make your first move.", "Leave"],
  ready: ["The clock starts when your friend has moved too.", "Leave"],
  moving: ["Your move.", "Leave"],
  waiting: ["Their move%.", "Leave"],
  finished: ["The duel is over.", "Menu"],
  challenged: ["Your friend is waiting for %.", "Menu"],
};

/** @typedef {keyof typeof STATES} State */

/** @type {(state: State, detail?: string) => void} */
export function showState(state, detail = "") {
  const [sentence, exit] = STATES[state];
  find("#stage").dataset.state = state;
  // These two alternate at every move, whose outcome is announced instead.
  find("#state").setAttribute("aria-live", state === "moving" || state === "waiting" ? "off" : "polite");
  setText(find("#state"), sentence.split("%").join(detail));
  const button = find("#exit");
  if (!exit && button.matches(":focus")) find('nav [aria-pressed="true"]').focus();
  setText(button, exit);
}

/** Says why something was refused, until the next move. @param {string} text */
export const note = (text) => setText(find("#note"), text);

/** Says what outlasts moves and rounds, until the player dismisses it. @param {string} text */
export const notice = (text) => setText(find("#notice p"), text);

/** Tells a screen reader. @param {string} text */
export const announce = (text) => setText(find("#announcement"), text);

/** A reply's comment, without the sentences that name a command or a key. @param {string} comment */
export const plain = (comment) =>
  comment
    .replace(/([.!?]) /g, "$1\n")
    .split("\n")
    .filter((sentence) => !/\b(NEW|LAB|LOGIN|PING|GIVEUP|DRILL|STATE|MOVES?)\b|\w=/.test(sentence))
    .join(" ");

find("#notice button").addEventListener("click", () => {
  notice("");
  find('nav [aria-pressed="true"]').focus();
});
