// Follows a stream of server-sent states, and says in `#status` whether the page is live.
import { find, setText } from "./dom.js";

// The server speaks at least every 5 s, so this is two missed messages.
const SILENCE_MS = 12_000;
// Retries are spread out, so that a whole class does not return in the same instant.
const RETRY_MS = 1_000;
const RETRY_SPREAD_MS = 2_000;

/**
 * Calls `onState` with each message's JSON, for as long as the page is in view.
 * EventSource gives up for good after a 503 and never notices a silent peer, so the retrying is ours.
 * @template T
 * @param {string} url
 * @param {(state: T) => void} onState
 */
export function follow(url, onState) {
  /** @type {EventSource | undefined} */
  let events;
  let timer = 0;
  let receivedAt = 0;

  function close() {
    clearTimeout(timer);
    events?.close();
  }

  /** @param {boolean} isStale */
  function retry(isStale) {
    close();
    if (isStale) showStatus(false, receivedAt);
    timer = setTimeout(open, (isStale ? RETRY_MS : 0) + Math.random() * RETRY_SPREAD_MS);
  }

  function open() {
    close();
    let hasSpoken = false;
    events = new EventSource(url);
    timer = setTimeout(retry, SILENCE_MS, true);
    // The server ends every stream after an hour. That is no trouble unless the next one fails.
    events.onerror = () => retry(!hasSpoken);
    events.onmessage = (message) => {
      hasSpoken = true;
      receivedAt = Date.now();
      clearTimeout(timer);
      timer = setTimeout(retry, SILENCE_MS, true);
      showStatus(true, receivedAt);
      onState(JSON.parse(message.data));
    };
  }

  // A browser allows six connections to a host, and counts those of background tabs and of the
  // back/forward cache. A page that enters that cache is hidden first.
  document.addEventListener("visibilitychange", () => (document.hidden ? close() : open()));
  if (!document.hidden) open();
}

/**
 * @param {boolean} isLive
 * @param {number} receivedAt 0 if no message has come
 */
export function showStatus(isLive, receivedAt) {
  const time = new Date(receivedAt).toLocaleTimeString([], { timeStyle: "short" });
  const trouble = receivedAt ? `Stale: no update since ${time}.` : "The server does not answer.";
  showConnection(isLive ? "live" : "stale", isLive ? "Live" : `${trouble} Reconnecting…`);
}

/**
 * Names the connection's state for the style sheet, and says it in `#status`.
 * @param {"live" | "stale" | "refused"} state
 * @param {string} sentence
 */
export function showConnection(state, sentence) {
  document.body.dataset.connection = state;
  setText(find("#status"), sentence);
}
