// Puts what replies say about a lab's tasks into a player's words.
import { counted } from "../dom.js";
import { plain } from "./screen.js";

/** @param {Record<string, string>} keys those of the reply to `NEW task=` */
export function describeTask({ task, rounds, moves, min_score, max_attempts, within_seconds, unaided }) {
  const terms = [
    rounds === "1" ? "1 round" : `${rounds} rounds in a row`,
    moves && counted(Number(moves), "move"),
    min_score && `${min_score} more won than lost`,
    max_attempts && `${max_attempts} attempts at most`,
    within_seconds && `within ${within_seconds} s`,
    unaided && "unaided",
  ];
  return `Task ${task}: ${terms.filter(Boolean).join(", ")}.`;
}

/**
 * What the reply means for a task, or "" if nothing.
 * @param {import("./connection.js").Line} reply
 * @param {boolean} isAsked the player named the task, and so wants to hear of a failure too
 */
export function describeCredit({ keys, comment }, isAsked) {
  const done = keys.passed ?? keys.pending ?? keys.early ?? keys.late ?? keys.revoked;
  if (done) return `Task ${done.replaceAll(",", ", ")}: ${plain(comment)}`;
  if (!keys.run || (keys.why && !isAsked)) return "";
  const cause = keys.why === "guest" ? "Log in first." : plain(comment);
  const news = keys.why ? `this did not count. ${cause}` : `${keys.run.replace("/", " of ")} rounds done.`;
  return `Task ${keys.task}: ${news}`;
}
