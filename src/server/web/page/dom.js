// What every page needs to show data. The server's words only ever reach a page as text.

/**
 * The first match, which the page's markup guarantees.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, within = document) {
  const element = within.querySelector(selector);
  if (!element) throw new Error(`the page has no ${selector}`);
  return /** @type {T} */ (element);
}

/**
 * Leaves equal text alone, so that a selection survives and a screen reader does not repeat it.
 * @param {Element} element
 * @param {string | number | bigint} value
 */
export function setText(element, value) {
  const text = String(value);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * A copy of a template's element.
 * @param {string} template its selector
 */
export function copyOf(template) {
  const { content } = /** @type {HTMLTemplateElement} */ (find(template));
  return /** @type {HTMLElement} */ (find("*", content).cloneNode(true));
}

/**
 * Keeps one copy of a template at the end of `parent` for each item, and calls `show` on each pair.
 * A copy stays with its item's key, so a link that has the focus never turns into another.
 * @template T
 * @param {Element} parent
 * @param {string} template its selector
 * @param {readonly T[]} items
 * @param {(copy: HTMLElement, item: T) => void} show
 * @param {(item: T, index: number) => string | number} [keyOf] unique; by default the item's position
 */
export function showEach(parent, template, items, show, keyOf = (_, index) => index) {
  const keys = items.map((item, index) => String(keyOf(item, index)));
  const wanted = new Set(keys);
  /** @type {Map<string, HTMLElement>} */
  const copies = new Map();
  for (const child of /** @type {HTMLElement[]} */ ([...parent.children])) {
    const { template: source, key = "" } = child.dataset;
    if (source !== template) continue;
    if (wanted.has(key)) copies.set(key, child);
    else child.remove();
  }
  /** @type {Element | null} */
  let next = copies.values().next().value ?? null;
  items.forEach((item, index) => {
    const copy = copies.get(keys[index]) ?? copyOf(template);
    Object.assign(copy.dataset, { template, key: keys[index] });
    if (copy === next) next = copy.nextElementSibling;
    else parent.insertBefore(copy, next);
    show(copy, item);
  });
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${Math.abs(count) === 1 ? "" : "s"}`;

/** With a true minus sign. @type {(number: number | bigint | string) => string} */
export const signed = (number) => String(number).replace("-", "−");

/** @type {(rate: number) => string} */
export const percent = (rate) => `${Math.round(rate * 100)}%`;
