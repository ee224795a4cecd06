/** @file Columns of boxes, with curves between them that follow the browser's own layout. */

import { fill, h, svg } from "../dom.js";

export class Flow {
  /** @type {{from: Element, to: Element, broken: boolean}[]} */
  #joins = [];
  /** @type {Map<string, Element>} */
  #shared = new Map();
  #curves = svg("svg", { "aria-hidden": "true" });
  #columns;

  /** @param {string[]} titles */
  constructor(titles) {
    this.#columns = titles.map(() => h("div", "boxes"));
    this.element = h(
      "div",
      "card flow",
      this.#curves,
      ...titles.map((title, i) => h("section", {}, h("h2", {}, title), this.#columns[i])),
    );
    const observer = new ResizeObserver(() => (this.element.isConnected ? this.#draw() : observer.disconnect()));
    observer.observe(this.element);
  }

  /**
   * @param {number} column
   * @param {Element} box
   * @param {string} [key] Boxes with one key are drawn once.
   */
  add(column, box, key) {
    const known = key && this.#shared.get(key);
    if (known) return known;
    if (key) this.#shared.set(key, box);
    this.#columns[column]?.append(box);
    return box;
  }

  /**
   * @param {Element} from
   * @param {Element} to
   * @param {boolean} [broken] What it starts from no longer stands.
   */
  join(from, to, broken = false) {
    this.#joins.push({ from, to, broken });
  }

  #draw() {
    const origin = this.#curves.getBoundingClientRect();
    const curves = this.#joins.map(({ from, to, broken }) => {
      const [a, b] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
      const [x1, y1] = [a.right - origin.x, a.y + a.height / 2 - origin.y];
      const [x2, y2] = [b.left - origin.x, b.y + b.height / 2 - origin.y];
      const middle = (x1 + x2) / 2;
      return svg(
        "g",
        { class: broken && "broken" },
        svg("path", { d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2 - 6} ${y2}` }),
        svg("polygon", { points: `${x2},${y2} ${x2 - 7},${y2 - 4} ${x2 - 7},${y2 + 4}` }),
      );
    });
    fill(this.#curves, curves);
  }
}
