/** @file Provenance as a picture: sources, then memories, then the actions that rested on them. */

import { events, Problem, post } from "../api.js";
import { h } from "../dom.js";
import { clip, count, moment, number, summary, words } from "../format.js";
import { badge, card, caveat, empty, filters, link, load, page, properties } from "../parts.js";
import { here, there } from "../route.js";
import { Flow } from "./flow.js";

const maxDrawn = 30;
const recentDecisions = 8;

/** @returns {import("../parts.js").View} */
export function provenanceView() {
  const form = filters("Trace", [{ name: "id", label: "Decision or memory", placeholder: "An event's id" }]);
  const picture = h("div", "stack");
  const list = h("div");
  return {
    element: page(
      "Provenance",
      "From source to action: what a decision rested on, and whether that still stands.",
      form.element,
      picture,
      list,
    ),
    async draw(now, signal) {
      form.show(now);
      const decisions = events({ event_type: "agent.decision.recorded", reverse: true, limit: recentDecisions }, signal);
      await Promise.all([
        load(list, async () => recent((await decisions).events)),
        load(picture, async () => {
          const id = now.id ?? (await decisions).events[0]?.id;
          if (id) return post("why", { id, limit: maxDrawn }, signal).then(traced, absent);
          return empty(
            "No decision has been recorded",
            "Record one with the recall that led to it.",
            'memrt decide "hold the release" --recall "deploy freeze"',
          );
        }),
      ]);
    },
  };
}

/** @param {unknown} error */
function absent(error) {
  if (!(error instanceof Problem) || error.status !== 404) throw error;
  return empty("No event has this id", "Choose one in the timeline, and follow its link to Provenance.");
}

/** @param {StoredEvent[]} decisions */
function recent(decisions) {
  const rows = decisions.map((event) =>
    h("li", {}, link(here({ id: event.id }), summary(event)), h("small", {}, moment(event.timestamp))),
  );
  return rows.length > 0 && card("Recent decisions", "", h("ul", "rows", rows));
}

/** @param {Provenance} why */
function traced(why) {
  const flow = new Flow(["Sources", "Memories", "Actions"]);
  const isDecision = why.kind === "decision";
  const memories = (isDecision ? why.memories : [why.subject])
    .slice(0, maxDrawn)
    .map((trace) => ({ trace, box: addMemory(flow, trace) }));
  const actions = isDecision ? [{ decision: why.subject.event, ended: undefined }] : why.decisions;
  for (const { decision, ended } of actions) {
    const action = flow.add(
      2,
      box("action", decision, ended && h("p", "ended", `The memory ended ${words(ended).replace(" ", " this ")}`)),
    );
    for (const { trace, box } of memories) flow.join(box, action, Boolean(ended ?? trace.ended));
  }
  if (memories.length === 0) flow.add(1, h("p", "muted", "It names no memory."));
  if (actions.length === 0) flow.add(2, h("p", "muted", "No decision has relied on it."));
  const leftOut = isDecision ? why.memory_count - memories.length : why.decision_count - actions.length;
  const rest = leftOut > 0 && h("p", "notice", `${number(leftOut)} more are not drawn. The command memrt why lists them.`);
  return [caveat(why), flow.element, rest, why.recall && recallCard(why.recall)];
}

/**
 * @param {string} kind
 * @param {Evidence | undefined} event
 * @param {import("../dom.js").Child[]} notes
 */
function box(kind, event, ...notes) {
  const text = event
    ? link(here({ id: event.id }), clip(event.text, 240) || event.id)
    : "The log does not hold it at this moment.";
  const about = event && h("small", {}, `${event.standing} · ${moment(event.timestamp)}  · offset\u00a0${number(event.offset)}`);
  return h("div", `box ${kind}`, h("p", "text", text), about, notes);
}

/**
 * @param {Flow} flow
 * @param {Trace} trace
 */
function addMemory(flow, trace) {
  const ender = trace.ended_by;
  const when = trace.ended ? `Ended ${words(trace.ended).replace(" ", " the ")}, by ` : "Ended by ";
  const ending = ender && h("p", "ended", when, link(here({ id: ender.id }), clip(ender.text, 120) || ender.id));
  const memory = flow.add(1, box("memory", trace.event, badge(trace.state), ending));
  for (const { id, event, state } of trace.derived_from ?? []) {
    flow.join(flow.add(0, box("source", event, state !== "current" && badge(state)), `event ${id}`), memory);
  }
  if (trace.more_sources) flow.join(flow.add(0, h("div", "box source", h("small", {}, "And more, further back"))), memory);
  if (trace.event && (trace.event.source?.name || !trace.derived_from)) flow.join(addOrigin(flow, trace.event), memory);
  return memory;
}

const standings = new Map([
  ["user", "A user's statement"],
  ["tool", "A tool's result"],
  ["agent", "An agent's report"],
  ["model", "A model's inference"],
  ["approved", "An approved record"],
]);

/**
 * Keeps what the runtime vouches for apart from what a writer only claims.
 * @param {Flow} flow
 * @param {Evidence} event
 */
function addOrigin(flow, { standing, stamp, source }) {
  const from = stamp?.source ? `from ${stamp.source}` : source?.name ? `claims to be from ${source.name}` : "names no source";
  const about = [from, source?.event_id && `cites ${source.event_id}`].filter(Boolean).join(" · ");
  return flow.add(
    0,
    h("div", "box source", h("p", "text", standings.get(standing) ?? standing), h("small", {}, about)),
    `${standing} ${about}`,
  );
}

/** @param {RecordedRecall} recall */
function recallCard({ forgotten, request, offset, replay }) {
  if (forgotten || !request) return h("p", "notice", "The recall behind this decision was erased with one of its memories.");
  const { query: q, project, limit, max_tokens: budget, ...rest } = request;
  const options = JSON.stringify({ ...rest, as_of: undefined }).replace(/^\{\}$/, "");
  const again = there("recall", {
    q,
    project,
    options,
    limit: limit?.toString(),
    budget: budget?.toString(),
    at: String(offset),
  });
  const differs = `Differs: ${count(replay?.missing?.length ?? 0, "memory", "memories")} missing, ${replay?.added?.length ?? 0} added`;
  return card(
    "The recall behind it",
    link(again, "Open it as it was"),
    properties([
      ["Question", q],
      ["Asked at", `offset ${number(offset)}`],
      ["Replay", replay && replay.status !== "unavailable" && (replay.same ? "Selects the same memories" : differs)],
    ]),
    replay && caveat(replay),
  );
}
