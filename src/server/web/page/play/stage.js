// Runs one round at a time. The games draw only what the server replies, so a command that is typed
// into the wire pane moves them just as their own buttons do.
import { find, setText } from "../dom.js";
import { ask, hurry, isOpen, isWaiting, on, TABLE_SECONDS } from "./connection.js";
import { showFairPlay } from "./fair-play.js";
import { showResult, showStanding } from "./result.js";
import { note, notice, plain, showState } from "./screen.js";
import { describeCredit, describeTask } from "./task.js";

/**
 * @import {Command, Reply} from "./connection.js"
 * @import {Result} from "./result.js"
 *
 * @typedef {object} Game
 * @property {string} name as in `game=`, and the id of its section
 * @property {() => string | null} command the `NEW` that its tab sends, if any
 * @property {import("./screen.js").State} [rest] its state without a round. In `idle` only a move starts
 *   one: a round that nobody wanted would hold the name's place on a board, and could count against a task
 * @property {() => void} reset clears its section
 * @property {(reply: Reply, command: Command) => void} begin takes the reply to `NEW`
 * @property {(reply: Reply, command: Command) => Result | null} apply takes the reply to a move
 * @property {(reply: Reply) => void} [observe] takes the reply to `STATE`; such a game shows its own states
 * @property {() => void} [again] starts another round, if not by the same `NEW`
 * @property {(key: string) => boolean} [press] takes a key in lower case; false if it has no use for it
 * @property {() => string | null} [cost] what leaving now would cost
 * @property {() => number} [patience] the seconds that its next move may wait for somebody else
 * @property {() => string} [replay] the `NEW` of this round, if it has a seed
 *
 * @typedef {object} Round
 * @property {Game} game
 * @property {"asked" | "begun" | "playing" | "over"} phase it is playing once its commitment is in hand
 * @property {string} command the `NEW` of another round like it
 * @property {Record<string, string>} keys those of the reply to `NEW`
 * @property {string[]} held moves made before it was playing
 * @property {string} terms what it counts for
 * @property {string} credit what it has done for a task
 * @property {boolean} [hasMoves] some have been answered
 * @property {string} [commit]
 */

const MOVE_REPLIES = /^(HIGHER|LOWER|CORRECT|ASK|SOLVED|IMPOSSIBLE|WON|LOST|PLAYED|OVER)$/;
/** @type {Record<string, string>} */
const ENDINGS = {
  left: "A player left",
  timeout: "Out of time",
  no_partner: "Nobody came",
  impossible: "The answers contradict each other",
};
/** @type {Record<string, string>} */
const REFUSALS = {
  seat_taken: "Two people are playing at this link already. You can start a duel of your own.",
  bad_range: "This link does not match its duel. Ask your friend to send it again.",
};

/** @type {Game[]} */
export const games = [];
/** @type {Game} */
let shown;
/** @type {Round | null} */
let round = null;
let unansweredStarts = 0;

/** @type {(game: Game, command: string) => Round} */
const newRound = (game, command) => ({
  game,
  phase: "asked",
  command,
  keys: {},
  held: [],
  terms: "",
  credit: "",
});

/** The phase of the round, if there is one and it is of this game. @param {Game} game */
export const phaseOf = (game) => (round?.game === game ? round.phase : null);

const isUnderWay = () => (phaseOf(shown) ?? "over") !== "over";

/** The seconds that a move in this round may wait for somebody else. */
export const patience = () => round?.game.patience?.() ?? (round?.keys.table ? TABLE_SECONDS : 0);

/** Sends a move, or holds it until the round is ready. @param {string} line */
export function move(line) {
  if (!round && shown.rest === "idle") start(shown);
  if (round?.phase === "playing") ask(line, { patience: patience() });
  else if (isUnderWay()) round?.held.push(line);
}

/** Resolves to whether the round under way may be left, having asked if that has a cost. */
export function mayLeave() {
  const cost =
    round?.phase === "playing" && (round.game.cost?.() ?? (round.keys.task && "It resets your run."));
  if (!cost) return true;
  const dialog = /** @type {HTMLDialogElement} */ (find("#leave"));
  setText(find("#cost"), cost);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "leave");
  });
}

/**
 * Shows a game, and starts a round of it unless `command` is null.
 * @param {Game} game
 * @param {string | null} [command]
 */
export async function start(game, command = game.command()) {
  const isAllowed = command === null || mayLeave();
  // With nothing to ask there is no pause, in which a key could go to the old round.
  if (isAllowed !== true && !(await isAllowed)) return;
  prepare(game);
  if (command === null) {
    if (round?.game === game || round?.phase !== "playing") round = null;
    return showState(game.rest ?? "stopped");
  }
  round = newRound(game, command);
  if (isOpen()) send(command);
  else showState("offline");
}

/** Goes to a game's tab, where a round of it may be under way. @param {Game} game */
export function select(game) {
  if (round?.game !== game || round.phase === "over") return start(game);
  if (game !== shown) showState("playing", round.terms);
  show(game);
}

/** To be called when the server has dropped the round: on connecting, and on logging in or out. */
export function resume(cause = "a lost connection") {
  if (round?.phase === "asked") return isOpen() && send(round.command);
  if (!round || round.phase === "over") return;
  const { game, command, keys, hasMoves } = round;
  round = null;
  if (hasMoves) notice(`Your round ended with ${cause}.`);
  const isAtRest = !keys.task && (game.rest === "idle" || (game.rest && hasMoves));
  // A round must not start out of sight, nor replace one that a typed command is about to start.
  if (game !== shown) game.reset();
  else start(game, isWaiting() || isAtRest ? null : command);
}

/** @param {string} command */
async function send(command) {
  showState("starting");
  hurry();
  unansweredStarts += 1;
  const reply = await ask(command);
  unansweredStarts -= 1;
  if (reply?.status !== "ERR" || unansweredStarts > 0 || round?.phase !== "asked") return;
  start(round.game, null);
  note(REFUSALS[reply.keys.code] ?? (plain(reply.comment) || reply.comment));
}

/** @param {Game} game */
function show(game) {
  shown = game;
  for (const { name } of games) {
    find(`#${name}`).hidden = name !== game.name;
    find(`[data-game="${name}"]`).setAttribute("aria-pressed", String(name === game.name));
  }
  find("#result").hidden = true;
  note("");
}

/** @param {Game} game */
function prepare(game) {
  const hadFocus = document.activeElement?.closest("#result, #duel-menu");
  show(game);
  game.reset();
  if (hadFocus) find(`[data-game="${game.name}"]`).focus();
}

/** @param {Reply} reply */
function termsOf({ keys, comment }) {
  const isGuest = comment.includes("LOGIN");
  if (keys.task) return `${describeTask(keys)}${isGuest ? " Log in first, or it will not count." : ""}`;
  if (keys.ranked === "yes") return "This round is ranked.";
  return comment.match(/Not ranked.*?\./)?.[0] ?? `Not ranked${isGuest ? " until you log in" : ""}.`;
}

/** @type {(game: Game, reply: Reply, command: Command) => Promise<void>} */
async function begin(game, reply, command) {
  const { keys } = reply;
  if (!command.isTyped && (unansweredStarts > 1 || round?.phase !== "asked")) return;
  if (command.isTyped || round?.game !== game) {
    prepare(game);
    const isRepeat = keys.task && !/task=/i.test(command.line);
    round = newRound(game, isRepeat ? `NEW task=${keys.task}` : command.line.replace(/\sseed=\S+/i, ""));
  }
  const begun = Object.assign(round, { phase: "begun", keys, terms: termsOf(reply) });
  setText(find("#standing"), "");
  game.begin(reply, command);
  if (!game.observe) showState("playing", begun.terms);
  // A task may deal its own secret, which no seed replays.
  if (game.observe || (game.replay && !keys.task)) {
    const state = await ask("STATE");
    if (!state) return;
    if (game.replay && (state.keys.moves ?? state.keys.attempts) === "0") begun.commit = state.keys.commit;
  }
  if (round !== begun || phaseOf(game) !== "begun") return;
  round.phase = "playing";
  begun.held.splice(0).forEach(move);
}

/** @type {(current: Round, reply: Reply, command: Command) => Promise<void>} */
async function advance(current, reply, command) {
  const { game, keys } = current;
  current.hasMoves ||= reply.status !== "OVER";
  current.credit = describeCredit(reply, Boolean(keys.task)) || current.credit;
  if (reply.keys.rank) showStanding(reply.keys);
  note("");
  const result = game.apply(reply, command);
  if (!result) return;
  current.phase = "over";
  show(game);
  if (game.observe) showState("finished");
  else showState("over", current.terms.replace(" is ", " was "));
  const verdict = (!game.observe && ENDINGS[reply.keys.reason]) || result.verdict;
  showResult({ ...result, verdict }, current.credit);
  const seed = current.commit && (await ask("STATE"))?.keys.seed;
  if (seed && current.commit && round === current) showFairPlay(current.commit, seed, game.replay?.() ?? "");
}

on("reply", (reply, command) => {
  const { status, keys, comment } = reply;
  const game = games.find(({ name }) => name === keys.game);
  if (keys.receipt) ask(`PING ${keys.receipt}`);
  if (keys.name) {
    if (round?.game === game && round?.phase !== "asked") game?.observe?.(reply);
  } else if (game) {
    begin(game, reply, command);
  } else if (keys.game) {
    round = null;
    start(shown, null);
    notice(describeCredit(reply, true));
  } else if (status === "PONG" && round) {
    round.credit = describeCredit(reply, true) || round.credit;
    setText(find("#credit"), round.credit);
  } else if (MOVE_REPLIES.test(status) && round && round.phase !== "asked" && round.phase !== "over") {
    advance(round, reply, command);
  } else if (status === "ERR" && command.line.startsWith("GUESS") && !command.isTyped) {
    // Moves that were on their way when the round ended are no news.
    if (keys.code !== "no_game") note(plain(comment));
  }
});

on("close", () => isUnderWay() && showState("offline"));

const playAgain = () => (shown.again ? shown.again() : start(shown, round?.command));
find("#again").addEventListener("click", playAgain);

find("#exit").addEventListener("click", async () => {
  if (!phaseOf(shown)) return start(shown);
  if (isOpen() && !(await mayLeave())) return;
  hurry();
  const hasResult = isOpen() && round?.phase === "playing" && !shown.observe && !round.keys.table;
  if (isUnderWay()) ask("GIVEUP");
  if (!hasResult) start(shown, null);
});

addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (target.closest("input:read-write, dialog")) return;
  if (event.key === "Enter" && target.id === "result") {
    event.preventDefault();
    playAgain();
  } else if ((round ? isUnderWay() : shown.rest === "idle") && shown.press?.(event.key.toLowerCase())) {
    event.preventDefault();
  }
});
