/** @file The Kafka topics that feed a tenant, and those that its tables are published to. */

import { request, segment } from "../../api.js";
import { h } from "../../dom.js";
import { count, moment, number, words } from "../../format.js";
import { badge, command, link, properties, prose, table } from "../../parts.js";
import { here, there } from "../../route.js";
import { caller } from "../../session.js";
import { alarm, warnings } from "./health.js";
import { maxLetters } from "./inside.js";

/** @import {Route} from "../../route.js" */

/** Sources span tenants, so their errors and dead letters are for an admin of the whole store. */
const seesStore = () => Boolean(caller()?.all_tenants);

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
const ofStore = (path, signal) => request(path, {}, { signal, user: "" });

/**
 * @param {Api["Status"]} status
 * @param {Route} now
 * @param {AbortSignal} signal
 */
export async function topics({ sources, sinks }, now, signal) {
  let shown = sources ?? [];
  if (shown.length > 0 && seesStore()) {
    /** @type {Api["SourceList"]} */
    const all = await ofStore("sources", signal);
    shown = (all.sources ?? []).filter(({ name }) => sources?.some((source) => source.name === name));
  }
  const chosen = seesStore() && shown.find(({ name }) => name === now.source);
  return [
    shown.length > 0 && sourcesCard(shown, now),
    chosen && sourceCard(chosen, await ofStore(`sources/${segment(chosen.name)}/dead-letters`, signal)),
    sinks && sinksCard(sinks),
  ];
}

/**
 * @param {Api["SourceStatus"][]} sources
 * @param {Route} now
 */
function sourcesCard(sources, now) {
  const rows = sources.map(({ name, topic, status, lag, dead_letters }) =>
    h(
      "tr",
      { "aria-current": seesStore() && name === now.source && "true" },
      h("th", { scope: "row" }, seesStore() ? link(here({ source: name }), name) : name),
      h("td", {}, badge(status)),
      alarm(lag),
      alarm(dead_letters),
      h("td", {}, topic),
    ),
  );
  const remarks = sources.flatMap(({ name, reason, error }) => [reason, error && `${name}: ${error}`]);
  return h(
    "section",
    "card topics sources",
    h("header", {}, h("h2", {}, "Sources"), h("span", "muted", "topics that feed the log; lag is in records")),
    table(["Source", "Status", "Lag", "Dead letters", "Topic"], rows),
    warnings(remarks),
  );
}

/**
 * @param {Api["SourceStatus"]} source
 * @param {Api["SourceDeadLetters"]} answer
 */
function sourceCard({ name, address, current_at, held_back, partitions }, { dead_letters }) {
  const letters = dead_letters ?? [];
  const rows = letters
    .toSorted((a, b) => Date.parse(b.recorded_at) - Date.parse(a.recorded_at))
    .slice(0, maxLetters)
    .map(({ partition, offset, last_offset, kind, reason }) => {
      const span = last_offset > offset ? `offsets ${number(offset)} to ${number(last_offset)}` : `offset ${number(offset)}`;
      // A refusal may quote its record.
      const why = h("p", {}, kind === "refused" ? reason : prose(reason));
      return h("li", {}, `Partition ${partition}, ${span}`, h("span", "badge bad", words(kind)), why);
    });
  const behind = (partitions ?? [])
    .filter(({ lag, end }) => lag > 0 || end < 0)
    .map(({ partition, lag, end }) => `${partition} ${end < 0 ? "does not answer" : `is ${count(lag, "record")} behind`}`);
  return h(
    "section",
    "card source",
    h("header", {}, h("h2", {}, `The source ${name}`), link(here({ source: undefined }), "Close")),
    properties([
      ["Address", address],
      ["Current to", current_at && moment(current_at)],
      ["Partitions", partitions && [number(partitions.length), ...behind].join("; ")],
      ["In an open transaction", held_back > 0 && count(held_back, "record")],
      [
        "Dead letters",
        letters.length > rows.length ? `The latest ${rows.length} of ${number(letters.length)}` : !rows.length && "None",
      ],
    ]),
    rows.length > 0 && [h("ul", "rows letters", rows), command(`memrt source retry ${name}`)],
  );
}

/** @param {Api["SinkStatus"][]} sinks */
function sinksCard(sinks) {
  const rows = sinks.map(({ topic, plugin, table, status, standby, lag, skipped_rows, records }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, topic),
      h("td", {}, badge(standby ? "standby" : status)),
      standby
        ? h("td", { class: "muted", colspan: 3 }, "Another daemon publishes it.")
        : [alarm(lag), alarm(skipped_rows), h("td", {}, number(records))],
      h("td", {}, link(there("plugins", { plugin, table }), `${table} of ${plugin}`)),
    ),
  );
  return h(
    "section",
    "card topics sinks",
    h("header", {}, h("h2", {}, "Sinks"), h("span", "muted", "topics that tables are published to; lag is in events")),
    table(["Topic", "Status", "Lag", "Skipped rows", "Published", "Table"], rows),
    warnings(sinks.map(({ reason }) => reason)),
  );
}
