/** @file A page of events and one event in full, which the timeline and an entity's history share. */

import { events, get, segment } from "../api.js";
import { fill, h } from "../dom.js";
import { clock, day, moment, number, summary } from "../format.js";
import { card, caveat, json, link, load, properties } from "../parts.js";
import { here, there } from "../route.js";

/** @import {Route} from "../route.js" */

/** The page holds this many rows however long the log is. */
const pageEvents = 100;

/** @type {[RegExp, string][]} */
const families = [
  [/\.(corrected|updated)$/, "change"],
  [/\.(retracted|deleted|failed)$/, "end"],
  [/^agent\.memory\./, "fact"],
  [/^agent\.decision\./, "decision"],
  [/^prime\./, "graph"],
];

/** @param {StoredEvent} event */
const family = (event) => families.find(([pattern]) => pattern.test(event.event_type))?.[1] ?? "other";

/**
 * @param {StoredEvent} event
 * @param {Route} now
 */
function row(event, now) {
  const chosen = event.id === now.event;
  return h(
    "a",
    {
      class: `event ${family(event)}`,
      href: here({ event: chosen ? undefined : event.id }),
      "aria-current": chosen && "true",
      "data-key": event.id,
    },
    h("time", { datetime: event.timestamp }, clock(event.timestamp)),
    h("i", "dot"),
    h("span", "text", summary(event)),
    h("span", "offset", number(event.offset)),
    h("span", "meta", h("span", "type", event.event_type), h("span", {}, event.entity_id)),
  );
}

/**
 * Lists events from the newest, or returns nothing if the first page is empty.
 * @param {import("../api.js").Query} filters
 * @param {Route} now
 * @param {AbortSignal} signal
 */
export async function eventList(filters, now, signal) {
  const page = await events({ ...filters, reverse: true, limit: pageEvents, cursor: now.before }, signal);
  if (page.events.length === 0 && !now.before) return caveat(page) || undefined;
  const list = h("div", "card events");
  let lastDay = "";
  for (const event of page.events) {
    if (day(event.timestamp) !== lastDay) {
      lastDay = day(event.timestamp);
      list.append(h("h2", "day", lastDay));
    }
    list.append(row(event, now));
  }
  const top = () => document.querySelector("main")?.scrollTo(0, 0);
  const newest = now.before && h("a", { href: here({ before: undefined }), "data-key": "newest", click: top }, "← Newest");
  const older = page.more && h("a", { href: here({ before: String(page.cursor) }), "data-key": "older", click: top }, "Older →");
  if (newest || older) list.append(h("nav", { class: "pages", "aria-label": "Pages" }, newest || h("span"), older));
  return page.status === "ok" ? list : h("div", "stack", caveat(page), list);
}

/**
 * Shows the event that the URL names, if any.
 * @param {HTMLElement} panel
 * @param {Route} now
 * @param {AbortSignal} signal
 */
export async function inspect(panel, { event: id, at }, signal) {
  if (!id) return fill(panel);
  await load(panel, async () => {
    /** @type {StoredEvent} */
    const event = await get(`events/${segment(id)}`, signal);
    const close = link(here({ event: undefined }), "Close");
    if (event.offset > Number(at ?? Infinity)) return card("Event", close, h("p", "muted", "It had not been recorded yet."));
    return card(event.event_type, close, details(event));
  });
}

/** @param {StoredEvent} event */
function details(event) {
  const { supersedes } = event.payload;
  return [
    properties([
      ["Id", h("code", {}, event.id)],
      ["Entity", link(there("entity", { entity: event.entity_id }), event.entity_id)],
      ["Happened", moment(event.timestamp)],
      ["Recorded", `${moment(event.recorded_at)}, at offset ${number(event.offset)}`],
      ["Standing", [event.stamp?.standing ?? "agent", event.stamp?.source].filter(Boolean).join(", from ")],
      ["Writer", event.stamp?.writer],
      ["Supersedes", typeof supersedes === "string" && link(here({ event: supersedes }), supersedes)],
    ]),
    h("h3", {}, "Payload"),
    json(event.payload),
    ...(Object.keys(event.metadata ?? {}).length > 0 ? [h("h3", {}, "Metadata"), json(event.metadata)] : []),
    h(
      "p",
      "links",
      link(there("provenance", { id: event.id }), "Provenance"),
      link(here({ at: String(event.offset) }), "Go to this moment"),
    ),
  ];
}
