/** @file What a dry run of an erasure found, in words. */

import { h } from "../../dom.js";
import { clip, count } from "../../format.js";

/** @typedef {Api["ForgottenText"]} Text */

const quoteLength = 400;
const list = new Intl.ListFormat("en");

/** @type {Map<string, string[]>} For one, and for many if that takes more than an s. */
const names = new Map(
  Object.entries({
    "agent.message.recorded": ["message"],
    "agent.memory.observed": ["fact"],
    "agent.memory.corrected": ["correction"],
    "agent.memory.retracted": ["retraction"],
    "agent.decision.recorded": ["decision"],
    "agent.lesson.proposed": ["lesson"],
    "agent.rule.stated": ["rule"],
    "agent.tool.observed": ["tool call"],
    "agent.observation.shaped": ["step of a session", "steps of a session"],
    "prime.node.created": ["entry in the graph", "entries in the graph"],
    "prime.node.updated": ["update of the graph", "updates of the graph"],
    "prime.edge.created": ["link in the graph", "links in the graph"],
  }),
);

/** These come by themselves at any time, so a count would not hold. */
const bookkeeping = new Map(
  Object.entries({
    "memrt.embedding.derived": "search vectors",
    "memrt.pin.set": "pins",
    "memrt.delivery.recorded": "records of what agents were told",
    "memrt.recall.recorded": "records of searches",
    "memrt.user.recorded": "the user's id",
  }),
);

/** @param {string} type */
const nameOfType = (type) => names.get(type) ?? [`${type} event`];

/** @param {Text} text */
function nameOf({ event_type: type, entity_id: entity }) {
  if (entity === "memrt:records") return ["approved record"];
  if (type !== "prime.node.created") return nameOfType(type);
  if (entity.startsWith("node:session:")) return ["session's summary", "versions of a session's summary"];
  return entity.startsWith("node:note:") ? ["note"] : nameOfType(type);
}

/**
 * @param {string} title
 * @param {Text[]} texts
 * @param {boolean} [named] Says of each what it is.
 */
function section(title, texts, named) {
  const items = texts
    .filter(({ text }, i) => texts.findIndex((other) => other.text === text) === i)
    .map((text) => h("li", {}, named && h("small", {}, nameOf(text)[0]), h("blockquote", {}, clip(text.text, quoteLength))));
  return items.length > 0 && h("section", "going", h("h3", {}, title), h("ul", {}, items));
}

/**
 * @param {Record<string, number>} types
 * @param {Text[]} texts These tell apart what has one type, such as a note and a summary.
 */
function total(types, texts) {
  const own = Object.keys(types).filter((type) => type.startsWith("memrt."));
  const others = Object.entries(types)
    .filter(([type]) => !own.includes(type))
    .map(([type, n]) => ({ name: nameOfType(type), n: n - texts.filter((text) => text.event_type === type).length }));
  const parts = [...texts.map((text) => ({ name: nameOf(text), n: 1 })), ...others].filter(({ n }) => n > 0);
  const counted = Array.from(
    Map.groupBy(parts, ({ name }) => name[0] ?? ""),
    ([one, alike]) =>
      count(
        alike.reduce((sum, { n }) => sum + n, 0),
        one,
        alike[0]?.name[1],
      ),
  );
  const kept = new Set(own.map((type) => bookkeeping.get(type) ?? "other bookkeeping"));
  return h(
    "p",
    "total",
    counted.length > 0 && h("strong", {}, `In all, ${list.format(counted)} would go.`),
    kept.size > 0 && ` So would memrt's own records: ${list.format(kept)}.`,
  );
}

/**
 * @param {Api["Forgotten"]} trial
 * @param {string} [id] The memory's. With none, it is a user that would go.
 */
export function erasureInWords({ texts: found, types, more_texts: more }, id) {
  const texts = found ?? [];
  const [selected, derived] = [texts.filter((text) => !text.derived), texts.filter((text) => text.derived)];
  const itself = selected.filter((text) => text.id === id);
  const versions = selected.filter(({ text }) => text !== itself[0]?.text);
  const hasSummary = derived.some(({ entity_id: entity }) => entity.startsWith("node:session:"));
  return [
    total(types ?? {}, texts),
    more && h("p", "muted", "Only the newest are shown here. The rest would go too."),
    section("This memory", itself),
    section(id ? "Its other versions" : "The user's memories", versions, !id),
    section("What was made from it, or holds the same words", derived, true),
    hasSummary && h("p", "muted", "The session's summary is then written again, from the steps that are left."),
  ];
}
