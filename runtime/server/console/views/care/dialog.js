/** @file A dialog that ends in one write. It stands outside the list, so that no drawing of that disturbs it. */

import { Problem } from "../../api.js";
import { fill, h } from "../../dom.js";
import { watch } from "../../feed.js";
import { prose, reveal } from "../../parts.js";
import { go, here, route } from "../../route.js";
import { token } from "../../token.js";
import { wayBack } from "./return.js";

/** @import {Child} from "../../dom.js" */

/**
 * @typedef {object} Task
 * @property {string} title
 * @property {string} verb The word on the button that writes.
 * @property {boolean} [grave] It cannot be undone.
 * @property {Child[]} content
 * @property {(dialog: Dialog) => Promise<unknown>} review Sees to it that nothing erased is shown. It runs at the
 *   start, and after each erasure.
 * @property {(dialog: Dialog) => Promise<{said: string, heir?: string} | undefined>} write It may be called again, and
 *   must then store nothing twice. It gives nothing if it has told the person why it did not write.
 */

const reviewAgainMs = 2000;

/** Who writes, and where. A control or a dialog is good for one place alone. */
export const place = () => JSON.stringify([token(), route().tenant, route().user, route().at]);

/**
 * Drops the second click of a double click, and a held key. By then the first has put another button in that place.
 * @template {HTMLElement} E
 * @param {E} element
 */
export function ignoreRepeats(element) {
  /** @param {Event} event */
  const drop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  element.addEventListener("click", (event) => event.detail > 1 && drop(event), { capture: true });
  // A double click that began elsewhere would take the focus away. One that began here may select a word.
  let begunHere = false;
  element.addEventListener("mousedown", (event) => {
    begunHere ||= event.detail === 1;
    if (!begunHere) event.preventDefault();
  });
  element.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) drop(event);
  });
  return element;
}

export class Dialog {
  #task;
  #back;
  #place = place();
  #view = route().view;
  #open = new AbortController();
  #reviews = 0;
  #writing = false;
  #body = h("div", "stack");
  #notice = h("div", { role: "alert" });
  #cancel = h("button", { type: "button", click: () => this.#close() }, "Cancel");
  #confirm = h("button", "primary");
  #form = h("form", { submit: (event) => this.#submit(event), keydown: (event) => this.#submitByKey(event) });
  #element = ignoreRepeats(h("dialog", { "aria-labelledby": "dialog-title", close: () => this.#close() }, this.#form));

  /** Ends the reads that are made for the dialog. A write goes on, so that its outcome can be told. */
  signal = this.#open.signal;

  /**
   * @param {HTMLElement} opener
   * @param {Task} task
   */
  constructor(opener, task) {
    this.#task = task;
    this.#back = wayBack(opener);
    this.#confirm.textContent = task.verb;
    this.#confirm.classList.toggle("grave", Boolean(task.grave));
    this.#cancel.autofocus = !task.content.some((part) => part instanceof Element && part.querySelector("[autofocus]"));
    fill(this.#body, task.content);
    const title = h("h2", { id: "dialog-title" }, task.title);
    fill(this.#form, title, this.#body, h("footer", {}, this.#notice, this.#cancel, this.#confirm));
    document.body.append(this.#element);
    this.#element.showModal();
    addEventListener("hashchange", () => this.#isLeft() && this.#close(), { signal: this.signal });
    watch(({ erased, lost }) => {
      if (lost?.problem.status === 401) this.#close();
      else if (erased) void this.review();
    }, this.signal);
    void this.review();
  }

  /**
   * @param {"warn" | "bad"} tone
   * @param {(Child | Child[])[]} content
   */
  tell(tone, ...content) {
    fill(this.#notice, h("div", `notice ${tone}`, h("div", "stack", ...content)));
    reveal(this.#notice);
  }

  /** @param {boolean} ready */
  offer(ready) {
    if (!ready && document.activeElement === this.#confirm) this.#cancel.focus();
    this.#confirm.disabled = !ready;
  }

  /**
   * Leaves nothing to write, and no text: even what was typed began as the stored one.
   * @param {string} why
   */
  empty(why) {
    fill(this.#body);
    this.tell("warn", h("p", {}, why));
    this.#cancel.textContent = "Close";
    this.#cancel.focus();
    this.#confirm.hidden = this.#confirm.disabled = true;
  }

  /** @param {unknown} error Why a write failed. */
  fail(error) {
    if (!(error instanceof Problem)) throw error;
    if (error.status === 401) return this.#leaveToShell();
    const unsure = error.status === 0 || error.status >= 500;
    const advice = unsure
      ? "It may have been done all the same. Trying again is safe, and does nothing twice."
      : "Nothing was changed.";
    this.tell("bad", h("p", {}, h("strong", {}, prose(error.message))), h("p", {}, advice));
    if (unsure) this.#confirm.textContent = "Try again";
  }

  /** Until a review has succeeded, the style hides what may be erased. */
  async review() {
    const turn = ++this.#reviews;
    if (turn > 1) this.#element.classList.add("erased");
    try {
      await this.#task.review(this);
      if (turn !== this.#reviews) return;
      this.#element.classList.remove("erased");
      this.#notice.querySelector(".unread")?.closest(".notice")?.remove();
    } catch (error) {
      if (this.signal.aborted || turn !== this.#reviews) return;
      if (!(error instanceof Problem)) throw error;
      if (error.status === 401) return this.#leaveToShell();
      if (!this.#notice.hasChildNodes()) this.tell("bad", h("p", "unread", prose(error.message)));
      setTimeout(() => this.signal.aborted || turn !== this.#reviews || this.review(), reviewAgainMs);
    }
  }

  /** @param {Event} event */
  #submitByKey(event) {
    if (event instanceof KeyboardEvent && event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
      event.preventDefault();
      this.#form.requestSubmit();
    }
  }

  /** @param {Event} event */
  async #submit(event) {
    event.preventDefault();
    // The URL changes a moment before the page hears of it.
    if (this.#isLeft()) return this.#close();
    if (this.#writing || this.#confirm.disabled) return;
    this.#setWriting(true);
    fill(this.#notice);
    this.#confirm.textContent = this.#task.verb;
    try {
      const written = await this.#task.write(this);
      if (written) this.#close();
      if (written) await this.#back.done(written.said, written.heir);
      else if (this.signal.aborted) await this.#back.done("Nothing was changed.");
    } catch (error) {
      if (this.signal.aborted) await this.#back.done("That may not have been done. The list shows what is stored.");
      else this.fail(error);
    }
    this.#setWriting(false);
  }

  /**
   * A disabled button would lose the focus. Once a write is on its way, it is too late to cancel.
   * @param {boolean} writing
   */
  #setWriting(writing) {
    this.#writing = writing;
    this.#confirm.ariaDisabled = String(writing);
    if (writing) this.#cancel.textContent = "Close";
  }

  #isLeft = () => this.#place !== place() || this.#view !== route().view;

  /** The shell asks for a token when it is refused itself. */
  #leaveToShell() {
    this.#close();
    go(here({}));
  }

  #close() {
    if (this.signal.aborted) return;
    this.#open.abort();
    this.#element.close();
    this.#element.remove();
    this.#back.focus();
  }
}
