/** @file The relevant memories in their order: those that an agent is given, and those that just miss. */

import { h, rowsOf } from "../../dom.js";
import { count, day, number, standingWords } from "../../format.js";
import { badge, empty, link, meter } from "../../parts.js";
import { there } from "../../route.js";
import { points } from "./points.js";

/** @import {Route} from "../../route.js" */

/**
 * What rows need of their view.
 * @typedef {object} Rows
 * @property {Map<number, boolean>} opened By offset, whether a person has left a row's points open or shut.
 * @property {(id: string) => void} askWhyNot
 */

export const defaultLimit = 10;

/**
 * @param {Api["Recalled"]} recalled
 * @param {Api["Explanation"]} explanation
 * @param {Route} now
 * @param {Rows} rows
 */
export function ranking(recalled, explanation, now, rows) {
  const hits = new Map(recalled.hits?.map((hit) => [hit.id, hit]));
  const relevant = (explanation.fused ?? []).filter(({ cut }) => cut !== "relevance");
  const lines = relevant.flatMap((entry, i) => [
    entry.cut !== relevant[i - 1]?.cut && cutLine(entry.cut, now),
    row(entry, rows, hits.get(entry.id)),
  ]);
  const total = `${number(hits.size)} of ${count(explanation.candidates, "candidate")} · ${count(recalled.tokens, "token")}`;
  const key = "Points give the order. Relevance, from 0 to 1, says whether a memory bears on the question at all.";
  return h(
    "section",
    rowsOf("card ranking"),
    h("header", {}, h("h2", {}, "What an agent is given"), h("span", "muted", total)),
    lines.length > 0 ? [h("small", {}, key), h("ol", rowsOf(), lines)] : nothing(recalled, explanation),
  );
}

/**
 * @param {Api["Recalled"]} recalled
 * @param {Api["Explanation"]} explanation
 */
function nothing({ arms }, { irrelevant }) {
  if (irrelevant > 0) return empty("Nothing is relevant", "The nearest memories are listed as left out.");
  return Object.values(arms).some(({ status }) => status !== "unavailable")
    ? empty("Nothing matches", "Try other words, or ask why not of a memory that you expected.")
    : empty("No search could answer", "Each one gives its reason here.");
}

/**
 * @param {Api["Ranked"]["cut"]} cut
 * @param {Route} now
 */
function cutLine(cut, now) {
  const reasons = new Map(
    Object.entries({
      copy: "Another event has the same text",
      limit: `Past the limit of ${now.limit ?? defaultLimit}`,
      budget: `Over the budget of ${now.budget} tokens`,
      duplicate: "Another event stands for this one",
    }),
  );
  return h("li", cut ? "cut-line" : "cut-line good", reasons.get(cut ?? "") ?? "Still given");
}

/**
 * @param {Api["Ranked"]} entry
 * @param {Rows} rows
 * @param {Api["Hit"]} [hit] Absent if an agent is not given it.
 */
export function row(entry, rows, hit) {
  const click = () => rows.askWhyNot(entry.id);
  const ask = h("button", { type: "button", class: "why-not", "data-key": `why not ${entry.id}`, click }, "Why not?");
  const relevance = entry.relevance ?? 0;
  // Rounded up, one that was left out could seem to reach the threshold.
  const shown = entry.cut === "relevance" ? Math.floor(100 * relevance) / 100 : relevance;
  return h(
    "li",
    { ...rowsOf(hit ? "hit" : "cut"), "data-id": entry.id },
    h("span", "rank", String(entry.rank)),
    h(
      "div",
      rowsOf("about"),
      h("p", "text", link(there("provenance", { id: entry.id }), hit?.text ?? entry.preview)),
      hit && changes(hit),
      h("p", rowsOf("facts"), h("span", "relevance", meter(relevance), `relevance ${shown.toFixed(2)}`), hit ? origin(hit) : ask),
      points(entry, rows.opened, Boolean(hit) && entry.rank === 1),
    ),
  );
}

/** @param {Api["Hit"]} hit */
const origin = (hit) => [
  h("span", {}, day(hit.timestamp)),
  h("span", {}, standingWords(hit.standing)),
  link(there("entity", { entity: hit.entity_id }), hit.entity_id),
  hit.truncated && h("span", {}, "an excerpt"),
  hit.copies && h("span", {}, `stored ${number(hit.copies.length + 1)} times`),
  hit.hidden && badge(hit.hidden),
];

/** @param {Api["Hit"]} hit */
function changes({ outdated_by, outdated_at, replaces, replaces_from }) {
  /**
   * @param {string} id
   * @param {string} time
   */
  const other = (id, time) => link(there("provenance", { id }), `a memory of ${day(time)}`);
  return [
    outdated_by &&
      outdated_at &&
      h("p", "change outdated", h("span", "badge warn", "Seems outdated"), " by ", other(outdated_by, outdated_at)),
    replaces && replaces_from && h("p", "change", "Seems to replace ", other(replaces, replaces_from)),
  ];
}
