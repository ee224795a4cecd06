/** @file One entity: the facts that stand, how each came to be, and its events. */

import { events } from "../../api.js";
import { fill, h } from "../../dom.js";
import { clip } from "../../format.js";
import { card, empty, filters, link, load, page } from "../../parts.js";
import { firstPages, there } from "../../route.js";
import { eventList, inspect } from "../timeline/events.js";
import { endedFacts, standingFacts } from "./facts.js";

const recentEvents = 300;

/** @returns {import("../../parts.js").View} */
export function entityView() {
  const resets = { ...firstPages, event: undefined };
  const form = filters("Show", [{ name: "entity", label: "Entity", placeholder: "user:42" }], resets);
  const facts = h("div", "stack");
  const ended = h("div", "stack");
  const list = h("div");
  const panel = h("div", "panel");
  const body = h("div", "split", h("div", "stack", facts, ended, list), panel);
  return {
    element: page("Entity", "What is held to be true of one thing, and every correction on the way.", form.element, body),
    draw(now, signal) {
      form.show(now);
      const { entity } = now;
      if (!entity) {
        for (const part of [facts, ended, panel]) fill(part);
        return load(list, () => recent(signal));
      }
      const nothing = () => empty("This entity has no events", "Check its id, which must be given in full.");
      return Promise.all([
        load(facts, () => standingFacts(entity, now.after, signal)),
        load(ended, () => endedFacts(entity, now.ended, signal)),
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
