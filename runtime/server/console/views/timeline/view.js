/** @file The log, newest first. */

import { h, refresh } from "../../dom.js";
import { empty, filters, link, load, page } from "../../parts.js";
import { firstPages, here } from "../../route.js";
import { eventList, inspect } from "./events.js";

const kinds = {
  All: "",
  Facts: "agent.memory.*",
  Corrections: "agent.memory.corrected agent.memory.retracted",
  Messages: "agent.message.*",
  Tools: "agent.tool.*",
  Decisions: "agent.decision.*",
  Graph: "prime.*",
  Runtime: "memrt.*",
};

/** @returns {import("../../parts.js").View} */
export function timelineView() {
  const form = filters(
    "Filter",
    [
      { name: "type", label: "Type", placeholder: "agent.memory.*" },
      { name: "entity", label: "Entity", placeholder: "user:42" },
      { name: "since", label: "From the day", type: "date" },
      { name: "until", label: "To the day", type: "date" },
    ],
    firstPages,
  );
  const chips = h("nav", { class: "chips", "aria-label": "Kinds of event" });
  const list = h("div");
  const panel = h("div", "panel");
  return {
    element: page(
      "Timeline",
      "Everything that was recorded, the newest first.",
      form.element,
      chips,
      h("div", "split", list, panel),
    ),
    draw(now, signal) {
      form.show(now);
      refresh(
        chips,
        Object.entries(kinds).map(([name, type]) => chip(name, type, now.type)),
      );
      const scope = {
        event_type: now.type?.split(/[\s,]+/),
        entity_id: now.entity,
        since: now.since,
        until: now.until,
        // The server finds where the reader's days begin and end, as it does for the command line.
        time_zone: (now.since ?? now.until) && Intl.DateTimeFormat().resolvedOptions().timeZone,
      };
      const nothing = () =>
        Object.values(scope).some(Boolean)
          ? empty("No event fits these filters", "An entity must be named in full. A type may end in *.")
          : empty(
              "Nothing has been recorded",
              "Write a memory, and it appears here at once.",
              'memrt remember "Deploys are frozen on Fridays"',
            );
      return Promise.all([
        load(list, async () => (await eventList(scope, now, signal)) ?? nothing()),
        inspect(panel, now, signal),
      ]);
    },
  };
}

/**
 * @param {string} name
 * @param {string} type
 * @param {string} [chosen]
 */
function chip(name, type, chosen = "") {
  const element = link(here({ ...firstPages, type }), name);
  element.ariaCurrent = String(type === chosen);
  return element;
}
