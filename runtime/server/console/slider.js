/** @file The time slider. It sets `at` in the URL, which every call passes on as `as_of`. */

import { events } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { moment, number } from "./format.js";
import { go, here, route } from "./route.js";

/** A question about the past replays the log from a checkpoint, so a drag asks only where it pauses. */
const pauseMs = 120;
const maxMarks = 100;
const endings = ["agent.memory.corrected", "agent.memory.retracted"];

export class Slider {
  #head = 0;
  #timer = 0;
  #range = h("input", { id: "time", type: "range", min: 0, max: 0, "aria-label": "Time", input: () => this.#drag() });
  #marks = h("div", { class: "marks", "aria-hidden": "true" });
  #title = h("strong", {}, "Now");
  #detail = h("span", "muted");
  #date = h("input", { type: "datetime-local", step: 1, "aria-label": "Go to a time", change: () => this.#jump() });
  #now = h("button", { id: "now", type: "button", click: () => this.#move(this.#head) }, "Now");

  element = h(
    "footer",
    "time",
    h("div", "reading", this.#title, this.#detail),
    this.#stepper(-1, "Previous event ( [ )", "M12 5l-5 5 5 5"),
    h("div", "track", this.#marks, this.#range),
    this.#stepper(1, "Next event ( ] )", "M8 5l5 5-5 5"),
    this.#date,
    this.#now,
  );

  /**
   * @param {number} direction
   * @param {string} label
   * @param {string} path
   */
  #stepper(direction, label, path) {
    const click = () => this.step(direction);
    return h("button", { type: "button", class: "quiet", title: label, "aria-label": label, click }, icon(path));
  }

  #at = () => Number(route().at ?? this.#head);

  #drag() {
    const offset = this.#range.valueAsNumber;
    this.#place(offset);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#move(offset), pauseMs);
  }

  /** @param {number} offset */
  #move(offset) {
    this.#timer = 0;
    go(here({ at: offset < this.#head ? String(offset) : undefined, before: undefined }), true);
  }

  /**
   * Moves by one event. Offsets have gaps, so the log is asked.
   * @param {number} direction
   */
  async step(direction) {
    const at = this.#at();
    if (direction < 0 && at === 0) return;
    const page = await events({ as_of: undefined, cursor: at, reverse: direction < 0, limit: 1 }).catch(() => this.#lost());
    if (page) this.#move(page.events[0]?.offset ?? (direction < 0 ? 0 : this.#head));
  }

  async #jump() {
    const time = new Date(this.#date.value);
    if (Number.isNaN(time.getTime())) return;
    time.setMilliseconds(999);
    const page = await events({ as_of: time.toISOString(), reverse: true, limit: 1 }).catch(() => this.#lost());
    if (page) this.#move(page.events[0]?.offset ?? 0);
  }

  /** Drawing the view again shows why the log cannot be read. */
  #lost() {
    go(here({}));
  }

  /** @param {number} offset */
  #place(offset) {
    const past = offset < this.#head;
    this.#range.valueAsNumber = offset;
    this.element.style.setProperty("--share", String(past ? offset / this.#head : 1));
    this.#title.textContent = past ? `Offset ${number(offset)} of ${number(this.#head)}` : "Now";
    this.#range.setAttribute("aria-valuetext", this.#title.textContent);
  }

  /**
   * Stretches the slider to the newest event, and marks the latest corrections on it.
   * @param {number} head
   * @param {AbortSignal} signal
   */
  async grow(head, signal) {
    this.#head = head;
    this.#range.max = String(head);
    if (!this.#timer) this.#place(this.#at());
    const page = await events({ as_of: undefined, event_type: endings, reverse: true, limit: maxMarks }, signal);
    fill(this.#marks, ...page.events.map(({ offset }) => h("i", { "--at": Math.min(1, offset / head) })));
  }

  /** @param {AbortSignal} signal */
  async draw(signal) {
    const past = route().at !== undefined;
    document.body.classList.toggle("past", past);
    this.#now.disabled = !past;
    if (!this.#timer) this.#place(this.#at());
    const [last] = (await events({ reverse: true, limit: 1 }, signal)).events;
    // A link may name its moment by a time, which the API takes too.
    if (Number.isNaN(this.#at())) return this.#move(last?.offset ?? 0);
    const live = `Live at offset ${number(last?.offset ?? 0)}`;
    this.#detail.textContent = last ? (past ? moment(last.recorded_at) : live) : "Nothing recorded yet";
    if (document.activeElement !== this.#date) this.#date.value = last ? local(new Date(last.recorded_at)) : "";
  }
}

/** @param {Date} time */
const local = (time) => new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
