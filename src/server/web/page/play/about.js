// What the protocol does not tell: how others reach this server, and its boards' titles.

/** @typedef {Partial<import("../address.js").Site & {titles: Record<string, string>}>} About */

/** Empty if the request fails; the page works without it. @type {Promise<About>} */
export const about = fetch("api/about")
  .then((response) => response.json())
  .catch(() => ({}));
