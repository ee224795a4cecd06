/** @file What `memrt why` says, as a tree: a decision, the memories that it relied on, and what each was made from. */

import { events, Problem, post, refusal } from "../../api.js";
import { h } from "../../dom.js";
import { count, moment, number, summary, words } from "../../format.js";
import { pager, pageStart } from "../../pager.js";
import { badge, card, caveat, empty, filters, link, load, page, reveal } from "../../parts.js";
import { there } from "../../route.js";
import { recallCard } from "./replay.js";
import { box, endings, hasEnded, hasEndedSource, origin, sources, tracing } from "./trace.js";

/** @import {Route} from "../../route.js" */
/** @import {Trace} from "./trace.js" */
/** @typedef {Api["Provenance"]} Provenance */

const pageBoxes = 30;
/** The most that the API lists of the decisions that relied on a memory. */
const maxDecisions = 1000;
const recentDecisions = 8;

/** @returns {import("../../parts.js").View} */
export function provenanceView() {
  const form = filters("Trace", [{ name: "id", label: "Decision or memory", placeholder: "Its id, or the start of it" }], {
    page: undefined,
  });
  const picture = h("div", "stack");
  const list = h("div");
  /** @type {Route | undefined} */
  let before;
  return {
    element: page(
      "Provenance",
      "What a decision relied on, where that came from, and whether it still stands.",
      form.element,
      h("div", "atlas", picture, list),
    ),
    async draw(now, signal) {
      form.show(now);
      const decisions = events({ event_type: "agent.decision.recorded", reverse: true, limit: recentDecisions }, signal);
      await Promise.all([
        load(list, async () => recent((await decisions).events, signal)),
        load(picture, async () => {
          const id = now.id ?? (await decisions).events[0]?.id;
          if (!id) return noDecision();
          const why = await trace({ id, limit: Math.min(maxDecisions, pageStart(now, pageBoxes) + pageBoxes) }, signal);
          return why instanceof Problem ? noEvent() : traced(why, now);
        }),
      ]);
      if (before && (now.id !== before.id || now.page !== before.page)) reveal(picture.querySelector(".box") ?? picture);
      before = now;
    },
  };
}

const noEvent = () => empty("No event has this id", "Choose one in the timeline, and follow its link to Provenance.");

const noDecision = () =>
  empty(
    "No decision has been recorded",
    "Record one with the recall that led to it.",
    'memrt decide "hold the release" --recall "deploy freeze"',
  );

/**
 * @param {Api["WhyRequest"]} request
 * @param {AbortSignal} signal
 * @returns {Promise<Provenance | Problem>}
 */
const trace = (request, signal) => post("why", request, signal).catch(refusal(404));

/**
 * @param {StoredEvent[]} decisions
 * @param {AbortSignal} signal
 */
async function recent(decisions, signal) {
  const rows = decisions.map(async (event) => {
    const why = await trace({ id: event.id, brief: true }, signal);
    if (why instanceof Problem || !why.subject.event) return undefined; // It has just been forgotten.
    const mark = why.subject.state !== "current" && badge(why.subject.state);
    return h("li", {}, tracing(event.id, summary(event)), h("small", {}, moment(event.timestamp)), mark);
  });
  return rows.length > 0 && card("Recent decisions", "", h("ul", "rows decisions", await Promise.all(rows)));
}

/**
 * @param {Provenance} why
 * @param {Route} now
 */
function traced(why, now) {
  const isDecision = why.kind === "decision";
  const subject = isDecision
    ? [box("action", why.subject, { role: "Decision" }, endings(why.subject)), sources(why.subject)]
    : [strand(why.subject)];
  const used = (!isDecision || why.decision_count > 0) && usedBy(why, now);
  const tree = h("div", "card flow", h("section", {}, subject), isDecision && reliedOn(why, now), used);
  return [caveat(why), tree, isDecision && recallCard(why.recall)];
}

/**
 * A memory, and beside it where it came from.
 * @param {Trace} memory
 */
function strand(memory) {
  const made = sources(memory);
  const warning = hasEndedSource(memory) && h("p", "ended", "It was made from something that no longer stands.");
  const stated = !made && memory.event && origin(memory.event);
  return h("div", "strand", box("memory", memory, { unsigned: !made }, endings(memory), warning), made || stated);
}

/**
 * What has ended comes first, then what is in doubt.
 * @param {Trace} memory
 */
const urgency = (memory) => (hasEnded(memory) ? 2 : Number(hasEndedSource(memory) || memory.state === "disputed"));

/**
 * @param {Provenance} why
 * @param {Route} now
 */
function reliedOn({ subject, memories, memory_count: total }, now) {
  const ordered = (memories ?? []).toSorted((a, b) => urgency(b) - urgency(a));
  const start = pageStart(now, pageBoxes, ordered.length);
  const states = [...Map.groupBy(ordered, ({ state }) => state)].map(([state, all]) => `${number(all.length)} ${state}`);
  const branches = ordered
    .slice(start, start + pageBoxes)
    .map((memory) => h("li", { class: hasEnded(memory) && "broken" }, strand(memory)));
  const untraced =
    total > ordered.length &&
    h(
      "p",
      "notice warn",
      `Only the first ${number(ordered.length)} are traced. `,
      link(there("timeline", { event: subject.id }), "The decision names them all"),
    );
  return h(
    "section",
    {},
    h("header", {}, h("h2", {}, `Relied on ${count(total, "memory", "memories")}`), h("span", "muted", states.join(" · "))),
    untraced,
    h("ul", "branches", branches),
    pager(start, pageBoxes, ordered.length, { id: subject.id }),
  );
}

/**
 * @param {Provenance} why
 * @param {Route} now
 */
function usedBy({ subject, decisions, decision_count: total }, now) {
  const listed = Math.min(total, maxDecisions);
  const start = pageStart(now, pageBoxes, listed);
  const branches = (decisions ?? []).slice(start, start + pageBoxes).map(({ decision: event, state, ended }) => {
    const note = ended && h("p", "ended", `The memory was ${subject.state} ${words(ended).replace(" ", " this ")}.`);
    return h("li", { class: hasEnded(subject) && "broken" }, box("action", { id: event.id, state, event }, {}, note));
  });
  return h(
    "section",
    {},
    h(
      "header",
      {},
      h("h2", {}, total > 0 ? `Used by ${count(total, "decision")}` : "No decision has relied on it"),
      total > listed && h("span", "muted", `the newest ${number(listed)} are listed`),
    ),
    h("ul", "branches", branches),
    pager(start, pageBoxes, listed, { id: subject.id }),
  );
}
