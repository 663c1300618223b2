// Runs one round at a time. The games draw only what the server replies, so a command that is typed
// into the wire pane moves them just as their own buttons do.
import { counted, find, setText, signed } from "../dom.js";
import { ask, isOpen, isWaiting, on } from "./connection.js";
import { showFairPlay } from "./fair-play.js";

/**
 * @import {Command, Reply} from "./connection.js"
 *
 * @typedef {object} Result
 * @property {string} verdict
 * @property {string} [review]
 *
 * @typedef {object} Game
 * @property {string} name as in `game=`, and the id of its section
 * @property {() => string | null} command the `NEW` that its tab sends, if any
 * @property {() => string | null} [again] the `NEW` of another round, where that differs
 * @property {boolean} [waitsForMove] it is shown unasked, so only a move starts it: a round that nobody
 *   wanted would hold the name's place on a board, and could pass for a wrong try at a lab's task
 * @property {() => void} reset clears its section
 * @property {(reply: Reply) => void} begin takes the reply to `NEW`
 * @property {(reply: Reply, command: Command) => Result | null} apply takes the reply to a move
 * @property {(key: string) => boolean} [press] takes a key in lower case; false if it has no use for it
 * @property {() => string | null} [cost] what leaving now would cost
 * @property {() => string} [replay] the `NEW` of this round, if it has a seed
 *
 * @typedef {object} Round
 * @property {Game} game
 * @property {"asked" | "begun" | "playing" | "over"} phase it is playing once its commitment is in hand
 * @property {string | null} command null if it was typed
 * @property {Command[]} held moves made before it was playing
 * @property {boolean} hasMoves some have been answered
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

const ADVICE_TO_TYPE = / ?\bNEW [a-z ]+again\b.*/;
const HELD_UP = "This starts when your last move has been answered.";

/** @type {Game[]} */
export const games = [];
/** @type {Game} */
let shown;
/** @type {Round | null} */
let round = null;
let unansweredStarts = 0;

/** Shows a remark under the game. @param {string} text */
export const note = (text) => setText(find("#note"), text);

/** Tells a screen reader. @param {string} text */
export const announce = (text) => setText(find("#announcement"), text);

/** Sends a move, or holds it until the round is ready. @param {Command} command */
export function move({ line, ...options }) {
  if (!round) start(shown);
  if (!round || round.phase === "over") return;
  if (round.phase === "playing") ask(line, options);
  else round.held.push({ line, ...options });
}

/** Resolves to whether the round under way may be left, having asked if that has a cost. */
export function mayLeave() {
  const cost = round?.phase === "playing" && round.game.cost?.();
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
  if (command === null) return;
  round = { game, phase: "asked", command, held: [], hasMoves: false };
  if (isOpen()) send(command);
}

/** Goes to a game's tab, where a round of it may be under way. @param {Game} game */
export function select(game) {
  if (round?.game === game && round.phase !== "over") show(game);
  else start(game);
}

/** To be called when the session is ready, and has no round: on connecting, and after a login. */
export function resume() {
  if (round?.phase === "asked" && round.command) return send(round.command);
  if (!round || round.phase === "over") return;
  const { game, command, hasMoves } = round;
  round = null;
  // A round must not start out of sight, nor replace one that a typed command is about to start.
  if (game !== shown || isWaiting()) return game.reset();
  if (game.waitsForMove) start(game, null);
  else start(game, hasMoves ? game.command() : (command ?? game.command()));
  if (hasMoves) note("Your round ended with its connection or login.");
}

/** @param {string} command */
async function send(command) {
  const isHeldUp = isWaiting();
  if (isHeldUp) note(HELD_UP);
  unansweredStarts += 1;
  const reply = await ask(command);
  unansweredStarts -= 1;
  if (isHeldUp && find("#note").textContent === HELD_UP) note("");
  if (reply?.status === "ERR" && unansweredStarts === 0) round = null;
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
  const hadFocus = find("#result").contains(document.activeElement);
  show(game);
  game.reset();
  if (hadFocus) find(`[data-game="${game.name}"]`).focus();
}

/** @type {(game: Game, reply: Reply, command: Command) => Promise<void>} */
async function begin(game, reply, { isTyped }) {
  if (isTyped) {
    prepare(game);
    round = { game, phase: "asked", command: null, held: [], hasMoves: false };
  } else if (unansweredStarts > 1) return;
  if (round?.game !== game) return;
  const begun = round;
  begun.phase = "begun";
  // Nobody should learn only at the end that a round earns nothing.
  if (reply.keys.ranked === "no" && !isTyped) note(reply.comment);
  game.begin(reply);
  if (game.replay) {
    const state = await ask("STATE");
    if (!state) return;
    if ((state.keys.moves ?? state.keys.attempts) === "0") begun.commit = state.keys.commit;
  }
  if (round !== begun || begun.phase !== "begun") return;
  begun.phase = "playing";
  begun.held.splice(0).forEach(move);
}

/** @type {(ended: Round, result: Result, reply: Reply) => Promise<void>} */
async function finish(ended, { verdict, review = "" }, reply) {
  ended.phase = "over";
  const hadFocus = !document.activeElement?.closest("aside, dialog");
  show(ended.game);
  setText(find("#verdict"), verdict);
  setText(find("#review"), review.replace(ADVICE_TO_TYPE, ""));
  if (reply.keys.rank) showStanding(reply);
  find("#fair-play").hidden = true;
  find("#result").hidden = false;
  if (hadFocus) find("#result").focus();
  const seed = ended.commit && (await ask("STATE"))?.keys.seed;
  if (seed && ended.commit && round === ended) showFairPlay(ended.commit, seed, ended.game.replay?.() ?? "");
}

/** @param {Reply} reply */
function showStanding({ keys: { points, rating, rank } }) {
  const earned = rating ? `Rating ${rating}` : signed(counted(Number(points), "point"));
  setText(find("#standing"), `${earned} · rank ${rank}`);
}

on("reply", (reply, command) => {
  const { status, keys, comment } = reply;
  if (keys.game && !keys.name) {
    const game = games.find(({ name }) => name === keys.game);
    setText(find("#standing"), "");
    if (game) begin(game, reply, command);
    else round = null;
  } else if (MOVE_REPLIES.test(status) && round && round.phase !== "asked" && round.phase !== "over") {
    round.hasMoves = true;
    if (keys.rank) showStanding(reply);
    const ending = status === "OVER" && ENDINGS[keys.reason];
    const result = round.game.apply(reply, command);
    if (result) finish(round, ending ? { ...result, verdict: ending } : result, reply);
    else note("");
  } else if (status === "ERR" && /^(NEW|GUESS)/.test(command.line) && !command.isTyped) {
    // Moves that were on their way when the round ended are no news.
    if (keys.code !== "no_game") note(comment);
  }
});

const playAgain = () => start(shown, shown.again?.());
find("#again").addEventListener("click", playAgain);

const isListening = () => (round ? round.game === shown && round.phase !== "over" : shown.command() !== null);

addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input:read-write, dialog")) return;
  if (!find("#result").hidden) {
    if (event.key === "Enter" && !event.repeat && target.id === "result") {
      event.preventDefault();
      playAgain();
    }
  } else if (!event.repeat && isListening() && shown.press?.(event.key.toLowerCase())) {
    event.preventDefault();
  }
});
