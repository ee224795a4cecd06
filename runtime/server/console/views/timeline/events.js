/** @file A page of events and one event in full, which the timeline and an entity's history share. */

import { events, get, Problem, refusal, segment } from "../../api.js";
import { fill, h, rowsOf } from "../../dom.js";
import { clock, day, moment, number, summary } from "../../format.js";
import { card, caveat, json, link, load, properties } from "../../parts.js";
import { firstPages, here, there } from "../../route.js";

/** @import {Route} from "../../route.js" */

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
 * Reads the page that lies before or above an offset. Where there is no such page, it reads the newest.
 * @param {import("../../api.js").Query} filters
 * @param {Route} place
 * @param {AbortSignal} signal
 * @returns {Promise<{page: EventsPage, newer: boolean, older: boolean}>}
 */
async function readPage(filters, { before, above, at }, signal) {
  const page = await events({ ...filters, reverse: !above, limit: pageEvents, cursor: above ?? before }, signal);
  if (above ? !page.more : before && page.events.length === 0) return readPage(filters, {}, signal);
  if (above) page.events.reverse();
  return {
    page,
    newer: Boolean(above ?? before) && Number(above ?? before) <= Number(at ?? Infinity),
    older: Boolean(above) || page.more,
  };
}

/**
 * @param {string} text
 * @param {Route} place
 */
function turn(text, place) {
  const click = () => document.querySelector("main")?.scrollTo(0, 0);
  return h("a", { href: here({ before: undefined, above: undefined, ...place }), "data-key": text, click }, text);
}

/**
 * Lists events from the newest, or returns nothing if there are none.
 * @param {import("../../api.js").Query} filters
 * @param {Route} now
 * @param {AbortSignal} signal
 */
export async function eventList(filters, now, signal) {
  const { page, newer, older } = await readPage(filters, now, signal);
  if (page.events.length === 0) return caveat(page) || undefined;
  const list = h("div", rowsOf("card events"));
  let lastDay = "";
  for (const event of page.events) {
    if (day(event.timestamp) !== lastDay) {
      lastDay = day(event.timestamp);
      list.append(h("h2", "day", lastDay));
    }
    list.append(row(event, now));
  }
  const first = String(page.events.at(0)?.offset);
  const last = String(page.events.at(-1)?.offset);
  const back = newer && h("span", "links", turn("Newest", {}), turn("← Newer", { above: first }));
  if (newer || older) {
    list.append(
      h("nav", { class: "pages", "aria-label": "Pages" }, back || h("span"), older && turn("Older →", { before: last })),
    );
  }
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
  const close = link(here({ event: undefined }), "Close");
  await load(panel, async () => {
    /** @type {StoredEvent | Problem} */
    const event = await get(`events/${segment(id)}`, signal).catch(refusal(404));
    if (event instanceof Problem) return card("Event", close, h("p", "muted", event.message));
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
      link(here({ ...firstPages, at: String(event.offset) }), "Go to this moment"),
    ),
  ];
}
