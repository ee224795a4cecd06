/** @file A part of a view whose call may take long. A drawing does not wait for it, and repeats it only with cause. */

import { Problem } from "../../api.js";
import { fill, h } from "../../dom.js";
import { watch } from "../../feed.js";
import { load } from "../../parts.js";

/** @typedef {(signal: AbortSignal) => Promise<import("../../dom.js").Child | import("../../dom.js").Child[]>} Make */

let erasures = 0;
watch(({ erased }) => {
  if (erased) erasures++;
});

export class Costly {
  // A failure's button asks again.
  element = h("div", { class: "costly", click: ({ target }) => target instanceof HTMLButtonElement && this.expire() });

  #question = "";
  #version = "";
  #end = new AbortController();
  /** @type {Make | undefined} The call that is due after the one under way. */
  #next;
  #running = false;

  /** Has the next `show` call again, whatever it is given. */
  expire() {
    this.#question = "";
  }

  clear() {
    this.expire();
    this.#end.abort();
    this.#next = undefined;
    fill(this.element);
  }

  /**
   * After an erasure, or for another question, what is shown goes at once. For another version it stays until it is replaced.
   * @param {unknown[]} question
   * @param {string | undefined} version Names the state that is asked about. With none, an earlier answer will do.
   * @param {Make} make
   */
  show(question, version, make) {
    const key = JSON.stringify([erasures, question]);
    if (key !== this.#question) {
      this.clear();
      fill(this.element, h("p", "muted", "Waiting for the plugin…"));
    } else if (version === undefined || version === this.#version) return;
    [this.#question, this.#version, this.#next] = [key, version ?? "", make];
    if (!this.#running) void this.#run();
  }

  async #run() {
    this.#running = true;
    while (this.#next) {
      const make = this.#next;
      this.#next = undefined;
      this.#end = new AbortController();
      const { signal } = this.#end;
      // A refused token reaches the shell through the feed.
      await load(this.element, () => make(signal)).catch(
        (error) => signal.aborted || error instanceof Problem || reportError(error),
      );
    }
    this.#running = false;
  }
}
