// Asks the server for the staff's data. The secret is in the address's fragment, and leaves only in a header.

/**
 * @typedef {object} Student
 * @property {string} name
 * @property {string | null} full_name
 * @property {string | null} section
 * @property {boolean} on_roster
 * @property {boolean} online
 * @property {"absent" | "working" | "stuck" | "no_credit" | "done"} stage
 * @property {string | null} typo the roster's logins that this one may be a mistyping of
 * @property {string | null} student_id
 * @property {number} passed
 * @property {string} points
 * @property {number | null} last_seen
 * @property {{task: string, why: string, message: string, since: number} | null} stuck
 */

const TIMEOUT_MS = 10_000;

/** The server answered, and said no. */
export class Refusal extends Error {}

/**
 * @template T
 * @param {"class" | "student"} view
 * @param {URLSearchParams} query
 * @returns {Promise<T>}
 */
export async function ask(view, query) {
  // Mail programs and chats take a following full stop or bracket into a link.
  const secret = location.hash.replace(/[^0-9a-f]/g, "");
  const response = await fetch(`staff/api/${view}?${query}`, {
    headers: { Authorization: `Bearer ${secret}` },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const body = await response.json();
  if (!response.ok) throw new Refusal(body.error);
  return body;
}

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return `${Math.max(0, seconds)} s`;
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

export const isStale = () => document.body.dataset.connection === "stale";

/** @type {(student: Student, now: number) => string} */
export function presence({ online, last_seen }, now) {
  if (online) return isStale() ? "was online" : "online";
  return last_seen === null ? "" : `seen ${duration(now - last_seen)} ago`;
}

/** @type {(...parts: (string | null | false)[]) => string} */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
