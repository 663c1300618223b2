// Says whether the page is connected, and reconnects it.
import { find, setText } from "../dom.js";
import { close, connect, on } from "./connection.js";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8_000;

/** Returning unasked after these would defeat their purpose. @type {Record<string, string>} */
const DELIBERATE = {
  idle: "Disconnected, since you were away. Tap or press a key to return.",
  quit: "Disconnected. Tap or press a key to return.",
};
/** @type {Record<string, string>} */
const ACCIDENTAL = {
  full: "The server is full.",
  shutdown: "The server has stopped.",
  removed: "Your account was removed.",
};

let failures = 0;
let hasConnected = false;
let isDown = false;
let timer = 0;

function reconnect() {
  clearTimeout(timer);
  if (!isDown) return;
  isDown = false;
  connect();
}

/** @type {(connection: "live" | "stale", text: string) => void} */
function show(connection, text) {
  document.body.dataset.connection = connection;
  setText(find("#status"), text);
}

on("open", () => {
  [failures, hasConnected] = [0, true];
  show("live", "Live");
});

on("close", (reason = "") => {
  if (reason === "replaced") return;
  isDown = true;
  if (reason === "hidden") return;
  if (reason in DELIBERATE) return show("stale", DELIBERATE[reason]);
  const trouble = ACCIDENTAL[reason] ?? (hasConnected ? "Connection lost." : "Cannot reach the game.");
  show("stale", `${trouble} Reconnecting…`);
  // The delay is spread out, so that a whole class does not return in the same instant.
  const delay = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures++);
  timer = setTimeout(reconnect, delay * (0.5 + Math.random()));
});

// A page in the back/forward cache would keep its seat and its ranked round.
addEventListener("pagehide", () => close("hidden"));
for (const event of ["pageshow", "online", "focus", "pointerdown", "keydown"]) {
  addEventListener(event, reconnect);
}
