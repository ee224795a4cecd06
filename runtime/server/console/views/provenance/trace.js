/** @file One event of a provenance as a box, with what became of it, and the chain of events that it was made from. */

import { h } from "../../dom.js";
import { clip, moment, number, standingWords, words } from "../../format.js";
import { badge, link } from "../../parts.js";
import { there } from "../../route.js";

/** @typedef {Api["Trace"]} Trace */
/** @typedef {Api["Evidence"]} Evidence */
/** @typedef {Pick<Trace, "id" | "state" | "event">} Traced */
/** @import {Child} from "../../dom.js" */

/** Branches are indented this often at most, which leaves them room on a phone. */
const maxIndents = 3;

/**
 * A disputed memory still stands, beside another.
 * @param {Pick<Trace, "state">} traced
 */
export const hasEnded = ({ state }) => state !== "current" && state !== "disputed";

/** @param {Trace} trace */
export const hasEndedSource = ({ derived_from: sources }) => (sources ?? []).some(hasEnded);

/**
 * @param {string} id
 * @param {string} text
 */
export const tracing = (id, text) => link(there("provenance", { id }), text);

const absences = new Map([
  ["forgotten", "It was forgotten, so its text is gone."],
  ["unknown", "There is no event with this id that you can see at this moment."],
]);

/**
 * @param {string} kind
 * @param {Traced} traced
 * @param {{role?: string, unsigned?: boolean}} how Unsigned leaves out whose word it is, for a box beside it to say.
 * @param {(Child | Child[])[]} notes
 */
export function box(kind, { id, state, event }, { role, unsigned }, ...notes) {
  const text = event ? h("p", "text", tracing(id, clip(event.text, 240) || id)) : h("p", "muted", absences.get(state));
  const about = event
    ? [unsigned ? [] : whoseWord(event), moment(event.timestamp), `offset\u00a0${number(event.offset)}`]
    : [`Its id: ${id}`];
  return h(
    "div",
    `box ${kind}${hasEnded({ state }) ? " over" : ""}`,
    role && h("small", "role", role),
    text,
    h("small", {}, about.flat().join(" · ")),
    badge(state),
    ...notes,
  );
}

/**
 * Keeps what the runtime vouches for apart from what a writer only claims.
 * @param {Evidence} event
 */
const whoseWord = ({ standing, stamp, source }) =>
  [
    standingWords(standing),
    stamp?.source && `from ${stamp.source}`,
    stamp?.writer && `by ${stamp.writer}`,
    source?.name && source.name !== stamp?.source && `claims to be from ${source.name}`,
    source?.event_id && `cites ${source.event_id}`,
    source?.version && `version ${source.version}`,
  ].filter(Boolean);

/**
 * Says who stated a memory that was made from no other event.
 * @param {Evidence} event
 */
export function origin(event) {
  const [whose, ...details] = whoseWord(event);
  const about = h("small", {}, details.join(" · ") || "names no source");
  return h("ul", "branches", h("li", {}, h("div", "box source", h("p", "text", whose), about)));
}

/** @param {Trace["ended"]} ended */
const timing = (ended) => (ended ? ` ${words(ended).replace(" ", " the ")}` : "");

/** @param {Evidence} ending */
const verb = ({ event_type: type }) => type.match(/\.(corrected|retracted|updated|deleted)$/)?.[1] ?? "replaced";

/**
 * What ended an event, and the last word since.
 * @param {Trace} trace
 */
export function endings({ state, ended, ended_by: by, latest }) {
  /**
   * @param {string} lead
   * @param {Evidence} event
   */
  const line = (lead, event) => {
    const retracts = verb(event) === "retracted";
    const said = event.text ? clip(event.text, 120) : retracts ? "none given" : event.id;
    return h("p", "ended", `${lead}${retracts ? ". Reason: " : event.text ? ", to: " : ", by "}`, tracing(event.id, said));
  };
  return [
    by ? line(`It was ${verb(by)}${timing(ended)}`, by) : ended && h("p", "ended", `It was ${state}${timing(ended)}.`),
    latest && line(`It was last ${verb(latest)}`, latest),
  ];
}

/**
 * The events that one was made from. Each hangs from the one that was made from it, so a chain runs straight down.
 * @param {Trace} trace
 */
export function sources(trace) {
  const madeFrom = Map.groupBy(trace.derived_from ?? [], ({ of }) => of);
  /**
   * @param {Traced} made
   * @param {number} indents
   * @returns {Child}
   */
  const below = (made, indents) => {
    const direct = madeFrom.get(made.id) ?? [];
    const branches = made === trace || direct.length > 1;
    const indented = branches && indents < maxIndents;
    // With no indent to show what a branch belongs to, it says so.
    const which = branches && !indented ? `“${clip(made.event?.text || made.id, 40)}”` : "which";
    const role = made === trace ? "Made from" : `${which} was made from`;
    const items = direct.map((source) =>
      h(
        "li",
        { class: hasEnded(source) && "broken" },
        box("source", source, { role }),
        below(source, indents + Number(indented)),
      ),
    );
    const more =
      made === trace &&
      trace.more_sources &&
      h("li", {}, h("div", "box source", h("small", {}, "And from more. Choose a source to trace further.")));
    return (items.length > 0 || more) && h("ul", indented ? "branches" : "chain", items, more);
  };
  return below(trace, 0);
}
