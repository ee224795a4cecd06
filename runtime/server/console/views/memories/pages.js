/** @file Paging both ways over an API that only pages on. The URL's `before` holds the cursors that led to the page. */

import { h } from "../../dom.js";
import { here } from "../../route.js";

/** @import {Route} from "../../route.js" */

/** Going back past the oldest of these leads to the first page. */
const maxCursors = 50;

/** @param {Route} now */
const trail = (now) => now.before?.split(".") ?? [];

/** @param {Route} now */
export const cursor = (now) => trail(now).at(-1);

/**
 * @param {Route} now
 * @param {string | number | undefined} next The cursor of the page after.
 * @param {[string, string]} words For back and on.
 */
export function pager(now, next, [back, on]) {
  const click = () => document.querySelector("main")?.scrollTo(0, 0);
  /**
   * @param {string} text
   * @param {(string | number)[]} cursors
   */
  const turn = (text, cursors) =>
    h("a", { href: here({ before: cursors.slice(-maxCursors).join("."), open: undefined }), "data-key": text, click }, text);
  const links = [
    now.before ? turn(`← ${back}`, trail(now).slice(0, -1)) : h("span"),
    next ? turn(`${on} →`, [...trail(now), next]) : undefined,
  ];
  return Boolean(now.before || next) && h("nav", { class: "pages", "aria-label": "Pages" }, links);
}
