/** @file How far each plugin has got, and what waits for a model. */

import { h, rowsOf } from "../../dom.js";
import { count, number, roughly, size } from "../../format.js";
import { badge, card, empty, link, prose, table } from "../../parts.js";
import { there } from "../../route.js";

/** @import {Route} from "../../route.js" */

/**
 * A cell for a count that should be 0.
 * @param {number} n
 */
export const alarm = (n) => h("td", n ? "alarm" : "muted", number(n));

/**
 * Each of the server's sentences as a warning.
 * @param {(string | undefined)[]} texts
 */
export const warnings = (texts) => [...new Set(texts)].map((text) => text && h("div", "notice warn", h("p", {}, prose(text))));

/**
 * @param {Api["Status"]} status
 * @param {Route} now
 */
export function overview(status, now) {
  const projections = status.projections ?? [];
  const rows = [
    ...projections.map((p) => projectionRow(p, now)),
    ...(status.installing ? [installingRow(status.installing)] : []),
  ];
  const headings = ["Plugin", "Status", "Lag", "Dead letters", "Folded", "Fuel", "Memory", "Tables"];
  const key =
    "Lag counts the events that a plugin has yet to read, and dead letters those that it could not take. Fuel is its work.";
  const remarks = projections.flatMap(({ plugin, reason, warnings }) =>
    [reason, ...(warnings ?? [])].map((text) => text && (text.startsWith(`${plugin} `) ? text : `${plugin}: ${text}`)),
  );
  // What a source says of itself is beside it.
  const general = status.sources?.some(({ reason }) => reason === status.reason) ? undefined : status.reason;
  return [
    now.at && h("p", "notice", "Queries and dead letters follow the slider. The rest is as it is now."),
    rows.length > 0 && h("div", rowsOf("card projections"), table(headings, rows), h("small", {}, key)),
    rows.length === 0 &&
      status.status === "ok" &&
      empty("No plugin serves this tenant", "Install one.", "memrt plugin install FILE"),
    ...warnings([general, ...troublesOfStore(status), ...remarks]),
  ];
}

/** @param {Api["Status"]} status */
const troublesOfStore = ({ unfinished_erasures: erasures, disk, sandbox, cluster, log }) => [
  ...(erasures ?? []).map(({ reason }) => reason),
  disk,
  sandbox,
  cluster?.reason,
  ...(log?.warnings ?? []),
];

/**
 * @param {Api["ProjectionStatus"]} p
 * @param {Route} now
 */
function projectionRow(p, now) {
  return h(
    "tr",
    { ...rowsOf(), "aria-current": p.plugin === now.plugin && "true" },
    h("th", { scope: "row" }, link(there("plugins", { plugin: p.plugin }), p.plugin), " ", h("small", {}, p.version)),
    h("td", {}, badge(p.halted ? "halted" : p.status), " ", p.drift && h("span", "badge warn", "drift")),
    alarm(p.lag),
    alarm(p.dead_letters),
    h("td", {}, number(p.folded)),
    h("td", {}, roughly(p.fuel)),
    h("td", {}, p.memory_bytes ? size(p.memory_bytes) : "not loaded"),
    h("td", {}, p.table_bytes ? size(p.table_bytes) : "–"),
  );
}

const stages = {
  compiling: "Its module is being compiled.",
  waiting: "It has yet to start on this tenant.",
  folding: "It answers once it has read the log.",
  folded: "It has read this tenant's log.",
};

/** @param {Api["Installing"]} installing */
function installingRow({ plugin, version, stage, lag, dead_letters }) {
  return h(
    "tr",
    "installing",
    h("th", { scope: "row" }, plugin ?? "A plugin", " ", h("small", {}, version)),
    h("td", {}, h("span", "badge warn", "installing")),
    plugin ? [alarm(lag), alarm(dead_letters)] : h("td", { colspan: 2 }),
    h("td", { class: "muted", colspan: 4 }, stages[stage]),
  );
}

/** @param {Api["Status"]} status */
export function backlogs({ embedding, extraction }) {
  /**
   * @param {string} title
   * @param {{status: string, reason?: string}} work
   * @param {string} told
   */
  const backlog = (title, { status, reason }, told) =>
    card(title, badge(status), h("p", {}, told), reason && h("small", {}, prose(reason)));
  const model = embedding?.model || "the model";
  const cards = [
    embedding &&
      backlog(
        "Embedding, for the search by meaning",
        embedding,
        embedding.status === "unavailable" ? "" : `${count(embedding.pending, "event")} waiting for ${model}`,
      ),
    extraction &&
      backlog(
        "Extraction of facts",
        extraction,
        `${count(extraction.pending, "message")} waiting, ${number(extraction.skipped)} skipped`,
      ),
  ];
  return h("div", "halves backlogs", cards);
}
