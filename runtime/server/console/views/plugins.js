/** @file Each projection's health, what it reads, what it could not fold, and its queries. */

import { get, segment } from "../api.js";
import { fill, h } from "../dom.js";
import { count, number, roughly, size, words } from "../format.js";
import { badge, card, empty, link, load, meter, page, table } from "../parts.js";
import { there } from "../route.js";
import { queryForm } from "./query.js";

/** @import {Route} from "../route.js" */

const maxLetters = 50;

/** @returns {import("../parts.js").View} */
export function pluginsView() {
  const health = h("div", "stack");
  const reads = h("div");
  const letters = h("div");
  const asking = queryForm();
  const detail = h("div", "halves", h("div", "stack", asking.element, letters), reads);
  return {
    element: page("Plugins", "Every index is a plugin that folds the log. Choose one to look inside.", health, detail),
    async draw(now, signal) {
      const { plugin } = now;
      detail.hidden = !plugin;
      const drawn = [load(health, async () => overview((await get("status", signal)).projections ?? [], now))];
      if (plugin) drawn.push(inside(`plugins/${segment(plugin)}`, now, signal));
      await Promise.all(drawn);
    },
  };

  /**
   * @param {string} path
   * @param {Route} now
   * @param {AbortSignal} signal
   */
  async function inside(path, now, signal) {
    /** @type {Inspection | undefined} */
    let inspection;
    await load(reads, async () => {
      inspection = await get(path, signal);
      return inspection && fields(inspection);
    });
    asking.element.hidden = !inspection;
    if (!inspection) return fill(letters);
    await Promise.all([
      asking.draw(inspection, now, signal),
      load(letters, async () => deadLetters(await get(`${path}/dead-letters`, signal), now)),
    ]);
  }
}

/**
 * @param {Projection[]} projections
 * @param {Route} now
 */
function overview(projections, now) {
  if (projections.length === 0) return empty("No plugin serves this tenant", "Install one.", "memrt plugin install FILE");
  const mostFuel = Math.max(1, ...projections.map(({ fuel }) => fuel));
  const mostBytes = Math.max(1, ...projections.map(({ memory_bytes }) => memory_bytes));
  const rows = projections.map((p) =>
    h(
      "tr",
      { "aria-current": p.plugin === now.plugin && "true" },
      h("th", { scope: "row" }, link(there("plugins", { plugin: p.plugin }), p.plugin), " ", h("small", {}, p.version)),
      h("td", {}, badge(p.halted ? "halted" : p.status)),
      h("td", p.lag ? "alarm" : "muted", number(p.lag)),
      h("td", {}, number(p.folded)),
      h("td", {}, meter(p.fuel / mostFuel), roughly(p.fuel)),
      h("td", {}, meter(p.memory_bytes / mostBytes), p.memory_bytes ? size(p.memory_bytes) : "not loaded"),
      h("td", p.dead_letters ? "alarm" : "muted", number(p.dead_letters)),
    ),
  );
  const warnings = projections.flatMap((p) =>
    [p.reason, ...(p.warnings ?? [])].filter(Boolean).map((text) => h("p", "notice warn", h("strong", {}, p.plugin), ` ${text}`)),
  );
  return [
    now.at && h("p", "notice", "Queries and dead letters follow the slider. Lag, fuel, memory and arrivals are measured now."),
    h("div", "card projections", table(["Plugin", "Status", "Lag", "Folded", "Fuel", "Memory", "Dead letters"], rows)),
    ...warnings,
  ];
}

/** @param {Inspection} inspection */
function fields({ name, description, arrivals }) {
  const types = (arrivals ?? []).map(({ event_type, events, misfits, fields }) => {
    const rows = (fields ?? []).map((field) =>
      h(
        "li",
        { title: field.rare },
        h("span", {}, h("code", {}, field.path), " ", h("small", {}, `${field.type}${field.required ? "" : ", optional"}`)),
        meter(events && field.events / events),
        h(
          "span",
          { class: events && !field.events && !field.rare ? "alarm" : "muted", title: count(field.events, "event") },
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

/**
 * @param {{total: number, dead_letters: DeadLetter[] | null}} answer
 * @param {Route} now
 */
function deadLetters({ total, dead_letters }, now) {
  const rows = (dead_letters ?? [])
    .filter(({ offset }) => offset <= Number(now.at ?? Infinity))
    .toSorted((a, b) => b.offset - a.offset)
    .slice(0, maxLetters)
    .map(({ offset, event_id, event_type, kind, reason, remedy }) =>
      h(
        "li",
        {},
        link(there("timeline", { event: event_id, before: String(offset + 1) }), `${event_type} at offset ${number(offset)}`),
        h("span", "badge bad", words(kind)),
        h("p", {}, reason),
        h("small", {}, remedy),
      ),
    );
  const none = h(
    "p",
    "muted",
    total ? "None of those that are kept had been recorded by then." : "It has taken every event that it reads.",
  );
  return card(
    "Dead letters",
    total > 0 && `${number(rows.length)} of ${number(total)}`,
    rows.length > 0 ? h("ul", "rows letters", rows) : none,
  );
}
