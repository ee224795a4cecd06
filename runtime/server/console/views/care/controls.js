/** @file The buttons that change a memory. Each is offered only where the server would take it from this caller. */

import { h } from "../../dom.js";
import { route } from "../../route.js";
import { caller, may } from "../../session.js";
import { ignoreRepeats, place } from "./dialog.js";
import { approve, correct, retract, togglePin } from "./edit.js";
import { forget, forgetUser } from "./forget.js";
import { keyOf } from "./return.js";

/** @typedef {Api["ListedMemory"]} Memory */

/** What is derived from a memory may lie in any project, so a token that is bound to some cannot forget. */
const mayForget = () => may(route().user ? "write" : "admin") && !caller()?.projects?.length;

/** @param {Memory} memory */
function isInReach({ project }) {
  const own = caller()?.projects ?? [];
  return own.length === 0 || own.includes(project ?? "");
}

/**
 * A row stays on the screen for a moment after the URL has moved on, and must not act there.
 * @param {string} text
 * @param {string} key
 * @param {(opener: HTMLElement) => unknown} act
 * @param {string} [title]
 */
function button(text, key, act, title) {
  const drawnAt = place();
  /** @type {HTMLElement} */
  const element = h("button", { type: "button", "data-key": key, title, click: () => drawnAt === place() && act(element) }, text);
  return element;
}

/** @param {(HTMLElement | false)[]} buttons */
const group = (buttons) => (buttons.some(Boolean) && !route().at ? ignoreRepeats(h("div", "care", buttons)) : undefined);

/** @param {Memory} memory */
export function controls(memory) {
  /**
   * @param {string} text
   * @param {(memory: Memory, opener: HTMLElement) => unknown} act
   * @param {string} title
   */
  const action = (text, act, title) => button(text, keyOf(act.name, memory.id), (opener) => act(memory, opener), title);
  if (!isInReach(memory)) return undefined;
  // A lesson is reworded as it is approved. To pin or correct it would pass it to agents with no approval.
  const isLesson = memory.kind === "lesson";
  const mayEnd = may(memory.kind === "record" ? "approve" : "write");
  return group([
    isLesson && may("approve") && action("Approve", approve, "Make it an approved decision or procedure"),
    memory.pinned && may("write") && action("Unpin", togglePin, "Keep it, but not in every session's start"),
    !memory.pinned && !isLesson && may("write") && action("Pin", togglePin, "Put it in every session's start"),
    !isLesson && mayEnd && action("Correct", correct, "Replace it, and keep the history"),
    mayEnd && action("Retract", retract, "Withdraw it, and keep the history"),
    mayForget() && action("Forget", forget, "See what erasing it for good would take"),
  ]);
}

/** The controls for the user whose memories are shown. */
export const userControls = () => group([mayForget() && button("Forget this user", keyOf("forget", "user"), forgetUser)]);
