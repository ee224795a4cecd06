/** @file The time slider. It sets `at` in the URL, which every call passes on as `as_of`. */

import { events } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { moment, number } from "./format.js";
import { firstPages, go, here, route } from "./route.js";

/** A question about the past replays the log from a checkpoint, so a drag asks only where it pauses. */
const pauseMs = 120;
/** Moves that follow each other this closely are one step for the back button. */
const gestureMs = 1000;
const maxMarks = 100;
const endings = ["agent.memory.corrected", "agent.memory.retracted"];

export class Slider {
  #head = 0;
  #timer = 0;
  /** The feed's cursor when the head and the marks were read. */
  #readAt = "";
  #state = "Not live";
  #lastMove = { link: "", time: 0 };
  #range = h("input", { id: "time", type: "range", min: 0, max: 0, "aria-label": "Time", input: () => this.#drag() });
  #marks = h("div", { class: "marks", "aria-hidden": "true" });
  #title = h("strong", {}, this.#state);
  #detail = h("span", "muted");
  #date = h("input", { type: "datetime-local", step: 1, "aria-label": "Go to a time", change: () => this.#jump() });
  #now = h("button", { id: "now", type: "button", click: () => this.goTo(undefined) }, "Now");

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

  #at = () => (route().at === undefined ? undefined : Number(route().at));

  #drag() {
    const offset = this.#range.valueAsNumber;
    this.#place(offset < this.#head ? offset : undefined);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#move(offset), pauseMs);
  }

  /** @param {number} offset */
  #move(offset) {
    this.#timer = 0;
    this.goTo(offset < this.#head ? offset : undefined);
  }

  /** @param {number | undefined} offset None means the present. */
  goTo(offset) {
    const link = here({ ...firstPages, at: offset?.toString() });
    const continues = this.#lastMove.link === location.hash && performance.now() - this.#lastMove.time < gestureMs;
    go(link, continues);
    this.#lastMove = { link: location.hash, time: performance.now() };
  }

  /**
   * Moves by one event. Offsets have gaps, so the log is asked.
   * @param {number} direction
   */
  async step(direction) {
    const at = this.#at() ?? this.#head;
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

  /** @param {number | undefined} offset None means the present. */
  #place(offset) {
    this.#range.valueAsNumber = offset ?? this.#head;
    this.element.style.setProperty("--share", String(offset !== undefined && offset < this.#head ? offset / this.#head : 1));
    this.#title.textContent = offset === undefined ? this.#state : `Offset ${number(offset)} of ${number(this.#head)}`;
    this.#range.setAttribute("aria-valuetext", this.#title.textContent);
  }

  /**
   * Says Live only while the feed answers, and has no doubt of its own.
   * @param {import("./feed.js").News} [news] There is none between two tenants.
   */
  show(news) {
    this.#state = news && !news.lost && news.feed.status === "ok" ? "Live" : "Not live";
    this.element.classList.toggle("live", this.#state === "Live");
    if (!news || news.erased) this.#readAt = "";
    if (!news) fill(this.#detail);
    if (!this.#timer && !Number.isNaN(this.#at())) this.#place(this.#at());
  }

  /**
   * Stretches the slider to the newest event, and marks the latest corrections on it.
   * @param {AbortSignal} signal
   */
  async #measure(signal) {
    const [newest, marked] = await Promise.all([
      events({ as_of: undefined, reverse: true, limit: 1 }, signal),
      events({ as_of: undefined, event_type: endings, reverse: true, limit: maxMarks }, signal),
    ]);
    this.#head = newest.events[0]?.offset ?? 0;
    this.#range.max = String(this.#head);
    fill(this.#marks, ...marked.events.map(({ offset }) => h("i", { "--at": Math.min(1, offset / this.#head) })));
  }

  /**
   * @param {string} cursor The feed's.
   * @param {AbortSignal} signal
   */
  async draw(cursor, signal) {
    const past = route().at !== undefined;
    document.body.classList.toggle("past", past);
    this.#now.disabled = !past;
    const [page] = await Promise.all([
      events({ reverse: true, limit: 1 }, signal),
      cursor !== this.#readAt && this.#measure(signal),
    ]);
    this.#readAt = cursor;
    const [last] = page.events;
    // A link may name its moment by a time, which the API takes too.
    if (Number.isNaN(this.#at())) return go(here({ at: String(last?.offset ?? 0) }), true);
    if (!this.#timer) this.#place(this.#at());
    const detail = last && (past ? moment(last.recorded_at) : `Up to offset ${number(last.offset)}`);
    this.#detail.textContent = detail ?? "Nothing recorded yet";
    if (document.activeElement !== this.#date) this.#date.value = last ? local(new Date(last.recorded_at)) : "";
  }
}

/** @param {Date} time */
const local = (time) => new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
