// The wire pane: the game's lines in and out, and a prompt, as in `nc`.
import { find } from "../dom.js";
import { ask, isOpen, LOGIN_SECONDS, on, TABLE_SECONDS } from "./connection.js";
import { announce } from "./screen.js";
import { patience } from "./stage.js";

const MOST_LINES = 1_000;
const SECRET = /^(\s*(?:login\s+\S+|password)\s+)\S.*/i;

const pane = /** @type {HTMLDetailsElement} */ (find("#wire"));
const lines = find("#lines");
const input = /** @type {HTMLInputElement} */ (find("input", pane));

/** What was typed, oldest first. @type {string[]} */
const history = [];
let recalled = 0;
/** The lines of the reply to a typed command, so far. @type {string[]} */
let spoken = [];

/** @type {(kind: "sent" | "received" | "refused" | "remark", text: string) => void} */
function print(kind, text) {
  const line = document.createElement("p");
  line.className = kind;
  line.textContent = text;
  const list = find("div", lines);
  list.append(line);
  if (list.childElementCount > MOST_LINES) list.firstElementChild?.remove();
}

lines.append(document.createElement("div"));
pane.open = matchMedia("(min-width: 60rem)").matches;

on("send", ({ line, isQuiet }) => isQuiet || print("sent", line.replace(SECRET, "$1••••••")));
on("line", (text, command) => {
  if (command?.isQuiet && !text.startsWith("BYE")) return;
  print(text.startsWith("ERR") ? "refused" : "received", text);
  if (command?.isTyped) spoken.push(text);
});
on("reply", (_, { isTyped }) => {
  if (isTyped) announce(spoken.join("\n"));
  spoken = [];
});
on("close", () => {
  if (lines.querySelector("p:last-child")?.className !== "remark") print("remark", "The connection closed.");
});

find("form", pane).addEventListener("submit", (event) => {
  event.preventDefault();
  if (!isOpen()) return;
  const line = input.value;
  const seconds = /(table|league)=/i.test(line) ? TABLE_SECONDS : LOGIN_SECONDS;
  ask(line, { isTyped: true, patience: Math.max(seconds, patience()) });
  if (line.trim() && !SECRET.test(line) && line !== history.at(-1)) history.push(line);
  recalled = history.length;
  input.value = "";
  // The pane is laid out from its bottom, which is therefore 0.
  lines.scrollTop = 0;
});

input.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  recalled = Math.max(0, Math.min(history.length, recalled + step));
  input.value = history[recalled] ?? "";
});
