/** @file The way back to the list after a dialog or a write: a word on what happened, and the keyboard's focus. */

import { h } from "../../dom.js";
import { go, here } from "../../route.js";

const toastMs = 5000;

const toast = h("p", { class: "toast", role: "status" });
let toastTimer = 0;

/**
 * @param {string} action
 * @param {string} id
 */
export const keyOf = (action, id) => `care ${action} ${id}`;

/** @param {string} text Never a stored one, since nothing would take it away on an erasure. */
function announce(text) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), toastMs);
}

/** Draws the view again, and waits for that. */
function redraw() {
  go(here({}));
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  return new Promise((resolve) => {
    // The next drawing may have begun already.
    const observer = new MutationObserver((changes) => {
      if (main.ariaBusy === "true" && changes.every(({ oldValue }) => oldValue === "true")) return;
      observer.disconnect();
      resolve(undefined);
    });
    observer.observe(main, { attributeFilter: ["aria-busy"], attributeOldValue: true });
  });
}

/**
 * Notes a button's place by keys, since the list may be drawn many times before it is needed, and lose that row.
 * @param {HTMLElement} opener
 */
export function wayBack(opener) {
  // A screen reader speaks only the changes of an element that was there before.
  if (!toast.isConnected) document.body.append(toast);
  const row = opener.closest("li");
  const neighbours = [row?.nextElementSibling, row?.previousElementSibling].map((near) => near?.querySelector(".care button"));
  const keys = [opener, ...neighbours].map((button) => button?.getAttribute("data-key"));

  /** @param {string} [preferred] */
  function focus(preferred) {
    if (document.activeElement !== document.body) return;
    const found = [preferred, ...keys].map((key) => key && document.querySelector(`[data-key="${CSS.escape(key)}"]`));
    /** @type {HTMLElement | null} */ (found.find(Boolean) ?? document.querySelector("main"))?.focus();
  }

  /**
   * @param {string} text
   * @param {string} [heir] The key of a button that the write has brought about.
   */
  async function done(text, heir) {
    announce(text);
    await redraw();
    focus(heir);
  }
  return { focus, done };
}
