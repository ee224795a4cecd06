/** @file The only way in which the console makes elements. A string is always text, and never markup. */

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of its name, and `--name` sets a CSS variable.
 * @param {(Child | Child[])[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} attributes A string is the class.
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), typeof attributes === "string" ? { class: attributes } : attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 * @returns {SVGElementTagNameMap[T]}
 */
export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Changes an element's content. The keyboard's focus, and how far a box is scrolled, pass to whatever has the same `data-key`.
 * @param {Element} element
 * @param {() => void} change
 */
function keepPlace(element, change) {
  /** @param {Element} old */
  const heirOf = (old) => element.querySelector(`[data-key="${CSS.escape(old.getAttribute("data-key") ?? "")}"]`);
  const focused = element.contains(document.activeElement) && document.activeElement;
  const scrolled = [...element.querySelectorAll("[data-key]")]
    .map((box) => ({ box, left: box.scrollLeft, top: box.scrollTop }))
    .filter(({ left, top }) => left || top);
  change();
  for (const { box, left, top } of scrolled) heirOf(box)?.scrollTo(left, top);
  const heir = focused && focused !== document.activeElement && heirOf(focused);
  if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
}

/**
 * Replaces an element's content.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export const fill = (element, ...children) => keepPlace(element, () => element.replaceChildren(...present(children)));

/**
 * A list, and each element around it, has `data-rows`. Its rows that have not changed then stay in the page when others
 * come, and with them a click that has begun, a selection and the reader's place.
 * @param {unknown} old
 * @param {unknown} next
 */
const isSameList = (old, next) =>
  old instanceof Element &&
  next instanceof Element &&
  old.hasAttribute("data-rows") &&
  old.cloneNode().isEqualNode(next.cloneNode());

/**
 * @param {Node} list
 * @param {Node} next What it is to hold.
 */
function patch(list, next) {
  const old = [...list.childNodes];
  for (const row of [...next.childNodes]) {
    const place = old.findIndex((other) => isSameList(other, row) || other.isEqualNode(row));
    if (place < 0) {
      list.insertBefore(row, old[0] ?? null);
      continue;
    }
    for (const gone of old.splice(0, place)) gone.remove();
    const kept = /** @type {Node} */ (old.shift());
    if (isSameList(kept, row)) patch(kept, row);
  }
  for (const gone of old) gone.remove();
}

/**
 * Fills an element only if that would change it, so that a selection or a scrolled list outlasts new events.
 * @param {Element} element
 * @param {Child | Child[]} content
 */
export function refresh(element, content) {
  const next = present([content]);
  const same =
    next.length === element.childNodes.length &&
    next.every((node, i) => node instanceof Node && node.isEqualNode(element.childNodes.item(i)));
  if (same) return;
  const [shown, list] = /** @type {[Node, Node]} */ ([element.firstChild, next[0]]);
  if (next.length === 1 && element.childNodes.length === 1 && isSameList(shown, list))
    keepPlace(element, () => patch(shown, list));
  else fill(element, next);
}

/** @param {string} [name] A class. */
export const rowsOf = (name) => ({ class: name, "data-rows": true });

/** @param {string} path Strokes on a grid of 20 by 20. */
export const icon = (path) =>
  svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: path }));
