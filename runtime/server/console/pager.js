/** @file The pages of a list whose length is known. The URL's `page` counts from 1. */

import { h } from "./dom.js";
import { number } from "./format.js";
import { here } from "./route.js";

/** @import {Route} from "./route.js" */

const maxPage = 1_000_000;
/** A link that leads nowhere still keeps the focus that it had. */
const disabled = { role: "link", "aria-disabled": "true", tabindex: -1 };

/**
 * How many rows come before the page that the URL names. A list that has become too short for it shows its last page.
 * @param {Route} now
 * @param {number} size
 * @param {number} [total]
 */
export function pageStart(now, size, total = maxPage * size) {
  const page = Math.min(Math.trunc(Number(now.page)) || 1, Math.ceil(total / size));
  return Math.max(0, page - 1) * size;
}

/**
 * @param {number} start
 * @param {number} size
 * @param {number} total
 * @param {Route} [keep] What else each link sets.
 */
export function pager(start, size, total, keep) {
  const [page, last] = [start / size + 1, Math.ceil(total / size)];
  /**
   * @param {string} label
   * @param {string} sign
   * @param {number} to
   */
  const turn = (label, sign, to) => {
    const href = to !== page && to >= 1 && to <= last && here({ ...keep, page: to > 1 ? String(to) : undefined });
    return h("a", { ...(href ? { href } : disabled), "aria-label": label, title: label, "data-key": label }, sign);
  };
  return (
    last > 1 &&
    h(
      "nav",
      { class: "pager", "aria-label": "Pages" },
      h("span", {}, `${number(start + 1)}–${number(Math.min(total, start + size))} of ${number(total)}`),
      turn("First page", "«", 1),
      turn("Previous page", "‹", page - 1),
      turn("Next page", "›", page + 1),
      turn("Last page", "»", last),
    )
  );
}
