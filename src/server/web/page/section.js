// Keeps the choice of a section from one page to the next.

/**
 * A link to the scoreboard, or to what `shown` chooses, that keeps this page's section.
 * @param {Record<string, string>} [shown]
 */
export function linkInSection(shown = {}) {
  const section = new URLSearchParams(location.search).get("section");
  const query = String(new URLSearchParams(section ? { section, ...shown } : shown));
  return query ? `./?${query}` : "./";
}
