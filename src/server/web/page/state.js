// The shape of what `events` streams, and whether the screen is a projector's.

/**
 * @typedef {object} Row
 * @property {number} rank
 * @property {string} name
 * @property {number} score
 * @property {number} rounds
 * @property {number} [best]
 * @property {number} [rating]
 * @property {number} [wins]
 * @property {number} [losses]
 * @property {number} [draws]
 *
 * @typedef {object} Board
 * @property {string} board
 * @property {number} players
 * @property {Row[]} rows
 * @property {string} title
 * @property {string} command
 * @property {string[]} short_names
 *
 * @typedef {{league: string, players: number, closed: boolean}} League
 *
 * @typedef {object} Task
 * @property {string} name
 * @property {number} points
 * @property {boolean} extra_credit
 * @property {string} description
 * @property {number} passed
 *
 * @typedef {object} Times
 * @property {number | null} opens_in in seconds
 * @property {number | null} closes_in
 * @property {string | null} opens
 * @property {string | null} closes
 * @property {string | null} late_until if late passes will still earn something
 * @property {string} [section] whose times they are, if not everybody's
 *
 * @typedef {Times & {name: string, students: number, tasks: Task[], section_times: Times[]}} Lab
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {(number | null)[]} history
 * @property {number} ranked_hits
 * @property {number} ranked_moves
 *
 * @typedef {{sample_seconds: number, series: Series[]}} Forecasters
 *
 * @typedef {object} State
 * @property {string} join
 * @property {string} play
 * @property {boolean} is_public
 * @property {number} online
 * @property {Board[]} boards
 * @property {Forecasters} forecasters
 * @property {{command: string, summary: string}[]} games
 * @property {Lab[]} labs
 * @property {string | null} lab_error
 * @property {string[]} sections the roster's
 * @property {League[]} leagues
 * @property {boolean} aliases
 */

/** The same query as in page.css: a screen that shows everything without scrolling. */
export const projector = matchMedia(
  "(min-width: 1000px) and (min-height: 560px) and (min-aspect-ratio: 5/4)",
);

export const query = new URLSearchParams(location.search);

/**
 * A link to this page with one parameter changed or, if `value` is empty, removed.
 * @type {(key: string, value: string | null) => string}
 */
export function linkWith(key, value) {
  const changed = new URLSearchParams(query);
  if (value) changed.set(key, value);
  else changed.delete(key);
  return String(changed) ? `?${changed}` : "./";
}

/** A link to this page with another board pinned, or none. @param {string | null} board */
export const linkTo = (board) => linkWith("board", board);

/** @type {<T>(items: T[], size: number) => T[][]} */
export const chunks = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
