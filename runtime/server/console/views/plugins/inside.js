/** @file What one plugin reads, how its writers have drifted from that, and what it could not fold. */

import { h } from "../../dom.js";
import { count, number, words } from "../../format.js";
import { card, command, link, meter, prose } from "../../parts.js";
import { there } from "../../route.js";

export const maxLetters = 20;

/**
 * Most events have little metadata, so only a field of the payload is missed.
 * @param {Api["FieldArrivals"]} field
 */
const isMissed = ({ path, events, rare }) => events === 0 && !rare && path.startsWith("payload.");

/** @param {Api["Inspection"]} inspection */
export function fields({ name, description, arrivals }) {
  const types = (arrivals ?? []).map(({ event_type, events, misfits, fields }) => {
    const rows = (fields ?? []).map((field) =>
      h(
        "li",
        { title: field.rare },
        h("span", {}, h("code", {}, field.path), " ", h("small", {}, `${field.type}${field.required ? "" : ", optional"}`)),
        meter(events && field.events / events),
        h(
          "span",
          { class: events && isMissed(field) ? "alarm" : "muted", title: count(field.events, "event") },
          percent(field.events, events),
        ),
      ),
    );
    const seen = `${count(events, "event")}${misfits ? `, and ${number(misfits)} that did not fit` : ""}`;
    return h("div", "reads", h("h3", {}, h("code", {}, event_type), h("small", {}, seen)), h("ul", {}, rows));
  });
  return card(`What ${name} reads`, "and how often it arrives", description && h("p", "muted", description), types);
}

/**
 * Says 0% and 100% only of none and all.
 * @param {number} part
 * @param {number} whole
 */
function percent(part, whole) {
  if (whole === 0) return "–";
  return part > 0 && part * 100 < whole ? "<1%" : `${Math.floor((100 * part) / whole)}%`;
}

/** @param {Api["ProjectionStatus"]} projection */
export function drift({ plugin, drift }) {
  if (!drift) return undefined;
  return card(
    "Drift",
    "where writers have moved from what it reads",
    h("ul", "rows drift", ...drift.map((message) => h("li", {}, h("p", {}, prose(message))))),
    h("small", {}, "Install a version that reads what is written now, or accept this and its dead letters:"),
    command(`memrt plugin dismiss ${plugin} --all`),
  );
}

/**
 * @param {Api["DeadLetters"]} answer
 * @param {import("../../route.js").Route} now
 */
export function deadLetters({ total, dead_letters, reason: behind }, now) {
  const rows = (dead_letters ?? [])
    .filter(({ offset }) => offset <= Number(now.at ?? Infinity))
    .toSorted((a, b) => b.offset - a.offset)
    .slice(0, maxLetters)
    .map(({ offset, event_id, event_type, kind, reason, remedy, dismissed }) =>
      h(
        "li",
        {},
        link(there("timeline", { event: event_id, before: String(offset + 1) }), `${event_type} at offset ${number(offset)}`),
        dismissed ? h("span", "badge", "dismissed") : h("span", "badge bad", words(kind)),
        h("p", {}, reason),
        h("small", {}, prose(remedy ?? "")),
      ),
    );
  const none = total ? "None of those that are kept had been recorded by then." : "It has taken every event that it has read.";
  return card(
    "Dead letters",
    total > 0 ? `the latest ${number(rows.length)} of ${number(total)}` : "events that it could not fold",
    behind && h("p", "muted", "It has not read the whole log, so more may come."),
    rows.length > 0 ? h("ul", "rows letters", rows) : h("p", "muted", none),
  );
}
