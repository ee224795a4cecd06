/** @file Pinning, correcting, retracting and approving: the changes that keep a memory's history. */

import { Problem, parse } from "../../api.js";
import { h } from "../../dom.js";
import { words } from "../../format.js";
import { route } from "../../route.js";
import { caller } from "../../session.js";
import { Dialog, place } from "./dialog.js";
import { keyOf, wayBack } from "./return.js";
import { Target } from "./target.js";
import { speaksAsUser, writeApproval, writeCorrection, writePin, writeRetraction } from "./writes.js";

/** @typedef {Api["ListedMemory"]} Memory */

/** @type {Set<string>} The memories whose pin is being changed. */
const pinning = new Set();

/**
 * @param {string} label
 * @param {HTMLElement} input
 */
const field = (label, input) => h("label", "field stored", h("span", {}, label), input);

/** @param {string} text */
const note = (text) => h("p", "muted", text);

/** @param {Memory} memory */
function effectOfPinning({ project }) {
  if (route().user) return "Pinned, for an agent's sessions with this user. An application's searches take no account of pins.";
  return `Pinned. Every session ${project ? "in its project " : ""}now starts with it.`;
}

/**
 * A pin is easily undone, so it has a dialog only if it fails.
 * @param {Memory} memory
 * @param {HTMLElement} opener
 */
export async function togglePin(memory, opener) {
  if (pinning.has(memory.id)) return;
  const [back, from, verb] = [wayBack(opener), place(), memory.pinned ? "Unpin" : "Pin"];
  const write = async () => {
    await writePin(memory, !memory.pinned);
    return { said: memory.pinned ? "Unpinned. It is still remembered." : effectOfPinning(memory) };
  };
  pinning.add(memory.id);
  try {
    await back.done((await write()).said);
  } catch (error) {
    if (from !== place() || document.querySelector("dialog[open]")) return await back.done(`${verb} may not have worked.`);
    const target = new Target(memory);
    new Dialog(opener, { title: `${verb} this memory`, verb, content: [target.quote()], review: target.review, write }).fail(
      error,
    );
  } finally {
    pinning.delete(memory.id);
  }
}

/**
 * Text stays text, even if it looks like a number. Any other value is edited as JSON, digit for digit.
 * @param {unknown} stored
 */
function editor(stored) {
  const isText = typeof stored === "string";
  const start = isText ? stored : JSON.stringify(stored, null, 2);
  const input = h("textarea", { name: "value", autofocus: true, class: !isText && "json", spellcheck: String(isText) }, start);
  /** @returns {{value?: unknown, complaint?: string}} */
  const read = () => {
    if (!input.value.trim()) return { complaint: "There is no text. To take a memory away, retract it." };
    const value = isText ? input.value : parse(input.value);
    return value === undefined
      ? { complaint: "This is not JSON, as the stored value is. Put text in double quotes." }
      : { value };
  };
  return { input, isText, read };
}

/** @param {Memory} memory */
function effectOfCorrecting({ kind }) {
  if (kind === "record") return "This approves a new revision. The old one stays in the history.";
  const voice = speaksAsUser()
    ? "It counts as the user's own word."
    : "This token may not speak for the user, so it counts as an agent's report.";
  return `Agents are told this from now on, and the old version stays in the history. ${voice}`;
}

/**
 * @param {Memory} memory
 * @param {HTMLElement} opener
 */
export function correct(memory, opener) {
  const target = new Target(memory);
  const { input, isText, read } = editor(memory.value);
  const label = memory.key === undefined ? (memory.name ?? "Text") : `${memory.entity_id} · ${words(memory.key)}`;
  return new Dialog(opener, {
    title: "Correct this memory",
    verb: "Save",
    content: [field(isText ? label : `${label}, as JSON`, input), note(effectOfCorrecting(memory))],
    review: target.review,
    async write(dialog) {
      const { value, complaint } = read();
      if (complaint) return void dialog.tell("bad", h("p", {}, complaint));
      try {
        return { said: "Corrected.", heir: keyOf(correct.name, await writeCorrection(target.memory, value, target.eventId)) };
      } catch (error) {
        return target.meet(error, dialog, "Your text is kept: save again to replace that with it.");
      }
    },
  });
}

/**
 * @param {Memory} memory
 * @param {HTMLElement} opener
 */
export function retract(memory, opener) {
  const target = new Target(memory);
  const reason = h("input", { name: "reason", autofocus: true, autocomplete: "off" });
  return new Dialog(opener, {
    title: "Retract this memory",
    verb: "Retract",
    content: [
      target.quote(),
      field("Why? (optional)", reason),
      note("Agents are no longer told it, and recall no longer finds it. It stays in the history, with your reason."),
    ],
    review: target.review,
    async write(dialog) {
      try {
        await writeRetraction(target.memory, reason.value.trim(), target.eventId);
        return { said: "Retracted. It stays in the history." };
      } catch (error) {
        return target.meet(error, dialog, "Retract again to withdraw that version.");
      }
    },
  });
}

/**
 * @param {Memory} lesson
 * @param {HTMLElement} opener
 */
export function approve(lesson, opener) {
  const target = new Target(lesson);
  const filled = { required: true, pattern: ".*\\S.*", autocomplete: "off" };
  const name = h("input", { name: "name", autofocus: true, placeholder: "release-checklist", spellcheck: "false", ...filled });
  const owner = h("input", { name: "owner", value: caller()?.name, placeholder: "platform team", ...filled });
  const kind = h(
    "select",
    { name: "kind" },
    h("option", { value: "procedure" }, "A procedure: how to do something"),
    h("option", { value: "decision" }, "A decision: what was settled"),
  );
  const text = h("textarea", { name: "value", required: true }, String(lesson.value));
  return new Dialog(opener, {
    title: "Approve this lesson",
    verb: "Approve",
    content: [
      field("Text", text),
      h("div", "pair", field("A short name for it", name), field("Who answers for it", owner)),
      field("Kind", kind),
      note(
        `Every session ${lesson.project ? `in ${lesson.project} ` : ""}is then told it, as approved. Only an approver can change it.`,
      ),
    ],
    review: target.review,
    async write(dialog) {
      const record = { name: name.value.trim(), owner: owner.value.trim(), kind: kind.value, text: text.value };
      try {
        return { said: "Approved.", heir: keyOf(correct.name, (await writeApproval(lesson, record, target.eventId)).event_id) };
      } catch (error) {
        if (!(error instanceof Problem && error.message.includes("expected_revision"))) return target.meet(error, dialog);
        name.select();
        return void dialog.tell("bad", h("p", {}, "An approved record has that name already. Choose another."));
      }
    },
  });
}
