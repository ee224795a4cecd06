/** @file Forgetting a memory or a user. A dry run shows what would go, and the server erases only if that still holds. */

import { refusal } from "../../api.js";
import { fill, h } from "../../dom.js";
import { count } from "../../format.js";
import { go, here, route } from "../../route.js";
import { Dialog, place } from "./dialog.js";
import { erasureInWords } from "./erasure.js";
import { writeErasure } from "./writes.js";

/** @typedef {Api["ListedMemory"]} Memory */

/**
 * @param {Memory} memory
 * @param {HTMLElement} opener
 */
export const forget = (memory, opener) => confirmErasure(opener, "Forget this memory", memory);

/** @param {HTMLElement} opener */
export const forgetUser = (opener) => confirmErasure(opener, `Forget the user ${route().user}`);

/**
 * @param {HTMLElement} opener
 * @param {string} title
 * @param {Memory} [memory]
 */
function confirmErasure(opener, title, memory) {
  const found = h("div", "stack stored", h("p", "muted", "Finding what would go…"));
  const from = place();
  let plan = "";
  let looking = new AbortController();

  /** @param {Dialog} dialog */
  async function review(dialog) {
    if (!plan) dialog.offer(false);
    looking.abort();
    looking = new AbortController();
    const trial = await writeErasure(memory, { dry_run: true }, AbortSignal.any([dialog.signal, looking.signal]));
    if (Object.keys(trial.types ?? {}).length === 0) {
      return dialog.empty(memory ? "This memory has been forgotten." : "Nothing is stored for this user now.");
    }
    if (plan && plan !== trial.plan) {
      dialog.tell(
        "warn",
        h("p", {}, h("strong", {}, "What would go has changed."), " Nothing was erased. Look again before you go on."),
      );
    }
    plan = trial.plan ?? "";
    fill(found, erasureInWords(trial, memory?.id));
    dialog.offer(true);
  }

  /** @param {Dialog} dialog */
  async function write(dialog) {
    const erased = await writeErasure(memory, { expected_plan: plan }).catch(refusal(409));
    if (erased instanceof Error) return void (await dialog.review());
    // The address holds the user's id, so it is replaced.
    if (!memory && from === place()) go(here({ user: undefined, show: "users", project: undefined, before: undefined }), true);
    return {
      said: erased.receipt
        ? `Forgotten for good: ${count(erased.events + erased.derived, "stored event")}.`
        : "Forgotten for good.",
    };
  }

  const warning = [
    "This cannot be undone. It erases from every file and from the past, but not from older backups.",
    memory && " To hide a memory and keep its history, retract it instead.",
  ];
  return new Dialog(opener, {
    title,
    verb: "Forget for good",
    grave: true,
    content: [h("p", "muted", warning), found],
    review,
    write,
  });
}
