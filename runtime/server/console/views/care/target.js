/** @file The memory that a dialog is about, which others may change or erase while that is open. */

import { get, Problem, post, refusal, segment } from "../../api.js";
import { h } from "../../dom.js";
import { clip, moment, plain } from "../../format.js";
import { newId } from "./writes.js";

/** @import {Dialog} from "./dialog.js" */
/** @typedef {Api["ListedMemory"]} Memory */

const quoteLength = 600;

/** @param {string} text */
export const quote = (text) => h("blockquote", "stored", clip(text, quoteLength));

export class Target {
  /** The versions whose words the dialog may hold. */
  #shown;
  /** The id of the event to write. It is kept for every try at one version. */
  eventId = newId();

  /** @param {Memory} memory */
  constructor(memory) {
    this.memory = memory;
    this.#shown = [memory.id];
  }

  /** What it says, with what a fact is about. */
  quote = () => quote(this.memory.kind === "fact" ? this.memory.text : plain(this.memory.value));

  /**
   * @param {Dialog} dialog
   * @returns {Promise<boolean>} Whether all that is shown is still stored.
   */
  review = async (dialog) => {
    const found = await Promise.all(this.#shown.map((id) => get(`events/${segment(id)}`, dialog.signal).catch(refusal(404))));
    const erased = found.some((event) => event instanceof Problem);
    if (erased) dialog.empty("This memory has been forgotten meanwhile, so its text is gone from here too.");
    return !erased;
  };

  /**
   * Explains a refusal that comes from someone else's write, and throws any other error. The newer version, if there is one,
   * becomes the target.
   * @param {unknown} error
   * @param {Dialog} dialog
   * @param {string} [advice] What writing again would do. With none, a newer version cannot be written to.
   * @returns {Promise<undefined>}
   */
  async meet(error, dialog, advice) {
    if (!(error instanceof Problem) || ![400, 404, 409].includes(error.status)) throw error;
    if (!(await this.review(dialog))) return;
    /** @type {Api["Provenance"]} */
    const { subject } = await post("why", { id: this.memory.id, limit: 1 }, dialog.signal);
    const last = subject.latest ?? subject.ended_by;
    if (!last) return this.#meetOwnTry(error, dialog);
    const withdrawn = /\.(retracted|deleted)$/.test(last.event_type);
    const heading = h("strong", {}, `This memory was ${withdrawn ? "retracted" : "changed"} on ${moment(last.recorded_at)}.`);
    if (withdrawn || !advice) {
      dialog.tell("warn", h("p", {}, heading, " Nothing was saved. What you typed is still here, to copy."));
      return void dialog.offer(false);
    }
    // From here on, an erasure of the newer version must be noticed.
    this.#shown.push(last.id);
    /** @type {StoredEvent} */
    const { payload } = await get(`events/${segment(last.id)}`, dialog.signal);
    this.memory = { ...this.memory, id: last.id, revision: Number(payload.revision) };
    this.eventId = newId();
    dialog.tell("warn", h("p", {}, heading, " It now says:"), quote(last.text), h("p", {}, `Nothing was saved. ${advice}`));
  }

  /**
   * An approval does not end its lesson, so only its id shows that a try whose answer was lost went through.
   * @param {Problem} error
   * @param {Dialog} dialog
   * @returns {Promise<undefined>}
   */
  async #meetOwnTry(error, dialog) {
    if ((await get(`events/${segment(this.eventId)}`, dialog.signal).catch(refusal(404))) instanceof Problem) throw error;
    dialog.tell("warn", h("p", {}, h("strong", {}, "Your earlier try was saved."), " What you have changed since was not."));
    dialog.offer(false);
  }
}
