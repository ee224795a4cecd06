/** @file One entity: the facts that stand, how each came to be, and its events. */

import { ask, events } from "../api.js";
import { fill, h } from "../dom.js";
import { clip, count, moment, plain } from "../format.js";
import { badge, card, caveat, empty, filters, link, load, page } from "../parts.js";
import { here, there } from "../route.js";
import { eventList, inspect } from "./events.js";

const maxFacts = 24;
const maxHistory = 8;
const valueLength = 400;
const recentEvents = 300;

/** @returns {import("../parts.js").View} */
export function entityView() {
  const resets = { before: undefined, event: undefined, after: undefined };
  const form = filters("Show", [{ name: "entity", label: "Entity", placeholder: "user:42" }], resets);
  const facts = h("div", "stack");
  const list = h("div");
  const panel = h("div", "panel");
  const body = h("div", "split", h("div", "stack", facts, list), panel);
  return {
    element: page("Entity", "What is held to be true of one thing, and every correction on the way.", form.element, body),
    draw(now, signal) {
      form.show(now);
      const { entity } = now;
      if (!entity) {
        fill(facts);
        fill(panel);
        return load(list, () => recent(signal));
      }
      const nothing = () => empty("This entity has no events", "Check its id, which must be given in full.");
      return Promise.all([
        load(facts, () => factCards(entity, now.after, signal)),
        load(list, async () => (await eventList({ entity_id: entity }, now, signal)) ?? nothing()),
        inspect(panel, now, signal),
      ]);
    },
  };
}

/** @param {AbortSignal} signal */
async function recent(signal) {
  /** @param {string} type */
  const entities = async (type) => {
    const found = await events({ event_type: type, reverse: true, limit: recentEvents }, signal);
    return [...new Set(found.events.map((event) => event.entity_id))].slice(0, 40);
  };
  const [withFacts, all] = await Promise.all([entities("agent.memory.*"), entities("*")]);
  if (all.length === 0)
    return empty("There are no entities", "State a fact about one.", "memrt observe user:42 response_style concise");
  /** @param {string[]} ids */
  const chips = (ids) => h("div", "chips", ...ids.map((entity) => link(there("entity", { entity }), clip(entity, 60))));
  return h(
    "div",
    "stack",
    withFacts.length > 0 && card("With recent facts", "", chips(withFacts)),
    card("Recently written", "", chips(all)),
  );
}

/**
 * @param {string} entity
 * @param {string | undefined} after
 * @param {AbortSignal} signal
 */
async function factCards(entity, after, signal) {
  /** @type {Answer<{facts: Fact[], next?: string}>} */
  const answer = await ask("role:claims", "current", { entity_id: entity, limit: maxFacts, after }, signal);
  const { facts, next } = answer.result;
  const cards = await Promise.all(facts.map((fact) => factCard(entity, fact, signal)));
  const first = after && link(here({ after: undefined }), "← First facts");
  const more = next !== undefined && link(here({ after: next }), "More facts →");
  return [caveat(answer), cards.length > 0 && h("div", "facts", cards), (first || more) && h("p", "links", first, more)];
}

/**
 * @param {string} entity
 * @param {Fact} fact
 * @param {AbortSignal} signal
 */
async function factCard(entity, fact, signal) {
  const projects = [fact.project ?? "", ""];
  /** @type {Answer<{events: FactEvent[], count: number}>} */
  const { result } = await ask(
    "role:claims",
    "history",
    { entity_id: entity, key: fact.key, projects, limit: maxHistory },
    signal,
  );
  const earlier = result.count - result.events.length;
  return h(
    "section",
    "card fact",
    h("header", {}, h("h2", {}, fact.key), fact.project && h("span", "muted", fact.project), badge(fact.status)),
    (fact.claims ?? [fact]).slice(0, maxHistory).map((claim) => h("p", "value", clip(plain(claim.value), valueLength))),
    h("ol", "history", result.events.map(step)),
    earlier > 0 && h("p", "muted", `and ${count(earlier, "earlier event")}, listed below`),
  );
}

/** @param {FactEvent} event */
function step(event) {
  const text = event.kind === "retracted" ? (event.reason ?? "No reason given") : plain(event.value);
  return h(
    "li",
    event.status ?? "retraction",
    link(here({ event: event.event_id }), clip(text, valueLength)),
    event.status && event.status !== "current" && badge(event.status),
    h("small", {}, `${event.kind} by ${event.standing}  · ${moment(event.timestamp)}`),
  );
}
