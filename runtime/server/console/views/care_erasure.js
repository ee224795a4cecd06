/** @file What a dry run of an erasure found, in words. */

import { h } from "../dom.js";
import { count } from "../format.js";

/** @typedef {Api["ForgottenText"]} Text */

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
    "prime.node.created": ["note or summary", "notes or summaries"],
    "prime.node.updated": ["update of a note", "updates of a note"],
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

/** @param {Text} text */
function nameOf({ event_type: type, entity_id: entity }) {
  if (entity.startsWith("node:session:")) return "session's summary";
  if (entity === "memrt:records") return "approved record";
  return type.startsWith("prime.node.") ? "note" : (names.get(type)?.[0] ?? type);
}

/**
 * @param {string} title
 * @param {Text[]} texts
 * @param {boolean} [named] Says of each what it is.
 */
function section(title, texts, named) {
  const items = texts
    .filter(({ text }, i) => texts.findIndex((other) => other.text === text) === i)
    .map((text) => h("li", {}, named && h("small", {}, nameOf(text)), h("blockquote", {}, text.text)));
  return items.length > 0 && h("section", "going", h("h3", {}, title), h("ul", {}, items));
}

/** @param {Record<string, number>} types */
function total(types) {
  const [own, written] = [true, false].map((is) => Object.entries(types).filter(([type]) => type.startsWith("memrt.") === is));
  const counted = (written ?? []).map(([type, n]) => {
    const [one = `${type} event`, many] = names.get(type) ?? [];
    return count(n, one, many);
  });
  const kept = new Set(own?.map(([type]) => bookkeeping.get(type) ?? "its own bookkeeping"));
  return h(
    "p",
    "total",
    counted.length > 0 && h("strong", {}, `In all, ${list.format(counted)} would go.`),
    kept.size > 0 && ` memrt also drops what it keeps about that: ${list.format(kept)}.`,
  );
}

/**
 * @param {Api["Forgotten"]} trial
 * @param {string} [id] The memory's. With none, it is a user that would go.
 */
export function erasureInWords({ texts: found, types, more_texts: more }, id) {
  const texts = found ?? [];
  const selected = texts.filter(({ derived }) => !derived);
  const itself = selected.filter((text) => text.id === id);
  const versions = selected.filter(({ text }) => text !== itself[0]?.text);
  return [
    total(types ?? {}),
    section("This memory", itself),
    section(id ? "Its other versions" : "The user's memories", versions, !id),
    section("What was made from it, or holds the same words", texts.filter(({ derived }) => derived), true),
    more && h("p", "muted", "Only the newest are shown here. The rest would go too."),
  ];
}
