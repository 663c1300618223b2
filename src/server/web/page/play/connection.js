// Talks to the server. Each command on the WebSocket gets one reply, in order, so a queue pairs them.

/**
 * @typedef {object} Line
 * @property {string} status
 * @property {Record<string, string>} keys
 * @property {string} comment
 *
 * @typedef {Line & {rows: Line[]}} Reply a list is its `END` line, with the lines before it as rows
 *
 * @typedef {object} Command
 * @property {string} line
 * @property {boolean} [isTyped] it came from the wire pane
 * @property {boolean} [isQuiet] it only keeps the page up to date, so the wire pane leaves it out
 * @property {number} [patience] the seconds that its reply may rightly take
 *
 * @typedef {object} Events
 * @property {(hello: Line) => void} open
 * @property {(command: Command) => void} send
 * @property {(text: string, command: Command | undefined) => void} line
 * @property {(reply: Reply, command: Command) => void} reply
 * @property {(reason: string | undefined) => void} close with the reason of the `BYE`, if one came
 */

/**
 * What the protocol does not tell: how others reach this server, and its boards' titles. Empty on failure.
 * @type {Promise<Partial<import("../address.js").Site & {titles: Record<string, string>}>>}
 */
export const about = fetch("api/about")
  .then((response) => response.json())
  .catch(() => ({}));

// TCP would take minutes to notice a dead link.
const OVERDUE_SECONDS = 10;
/** Lets the server close this page's dead connection, which may hold its seat. */
const [PAGE_ID] = crypto.getRandomValues(new BigUint64Array(1));
/** The longest waits for a password check, and for a partner on a server with the usual limits. */
export const [LOGIN_SECONDS, TABLE_SECONDS] = [50, 360];

/** @type {{[Name in keyof Events]: Events[Name][]}} */
const listeners = { open: [], send: [], line: [], reply: [], close: [] };
/** @type {{command: Command, resolve: (reply: Reply | null) => void}[]} */
let pending = [];
/** @type {Line[]} */
let rows = [];
/** @type {WebSocket | null} */
let socket = null;
let isGreeted = false;
let watchdog = 0;

/** @type {<Name extends keyof Events>(name: Name, listener: Events[Name]) => void} */
export const on = (name, listener) => void listeners[name].push(listener);

export const isOpen = () => isGreeted;

export const isBusy = () => pending.length > 0;

/** Whether a command may hold up later ones. */
export const isWaiting = () => pending.some(({ command }) => command.patience);

/** For leaving a round: the moves that wait must now be answered as promptly as any command. */
export function hurry() {
  if (!isWaiting()) return;
  for (const { command } of pending) if (!/^\s*login/i.test(command.line)) command.patience = 0;
  watch();
}

/** Replaces the connection, if there is one. */
export function connect() {
  if (socket) close("replaced");
  socket = new WebSocket(new URL(`ws?replaces=${PAGE_ID}`, location.href).href.replace(/^http/, "ws"));
  socket.onmessage = ({ data }) => receive(data);
  socket.onclose = () => close(undefined);
  watch();
}

/**
 * Sends a line. The reply is null if the connection is down or is lost first, or if the line is blank.
 * @param {string} text
 * @param {Omit<Command, "line">} [options]
 * @returns {Promise<Reply | null>}
 */
export function ask(text, options) {
  // Control characters edit or end a line, and a blank one gets no reply: either would upset the pairing.
  const line = text.replace(/\p{Cc}/gu, (character) => (character === "\t" ? character : " "));
  return new Promise((resolve) => {
    if (!socket || !isGreeted || !/[^\s\p{C}]/u.test(line)) return resolve(null);
    const command = { line, ...options };
    socket.send(line);
    if (pending.push({ command, resolve }) === 1) watch();
    for (const listener of listeners.send) listener(command);
  });
}

/** @type {(text: string) => Line} */
function parse(text) {
  const [head, ...comment] = text.split("#");
  const [status, ...pairs] = head.trim().split(/ +/);
  const keys = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/, 2)));
  return { status, keys, comment: comment.join("#").trim() };
}

/** @param {string} text */
function receive(text) {
  for (const listener of listeners.line) listener(text, pending[0]?.command);
  const line = parse(text);
  if (line.status === "BYE") return close(line.keys.reason);
  if (line.status === "HELLO") {
    isGreeted = true;
    for (const listener of listeners.open) listener(line);
  } else if (line.status === "ROW") {
    rows.push(line);
  } else if (line.status !== "") {
    const reply = { ...line, rows };
    const asked = pending.shift();
    rows = [];
    if (asked) for (const listener of listeners.reply) listener(reply, asked.command);
    asked?.resolve(reply);
  }
  watch();
}

function watch() {
  clearTimeout(watchdog);
  // A timer fires at once if its delay exceeds 31 bits.
  const delay = Math.min(2 ** 30, 1000 * (OVERDUE_SECONDS + (pending[0]?.command.patience ?? 0)));
  if (isGreeted ? isBusy() : socket) watchdog = setTimeout(close, delay, undefined);
}

/** @param {string | undefined} reason */
export function close(reason) {
  if (!socket) return;
  socket.onmessage = socket.onclose = null;
  socket.close();
  for (const { resolve } of pending) resolve(null);
  [socket, isGreeted, pending, rows] = [null, false, [], []];
  watch();
  for (const listener of listeners.close) listener(reason);
}
