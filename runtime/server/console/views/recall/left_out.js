/** @file The candidates that were left out as irrelevant, with the threshold and the way to lower it. */

import { h } from "../../dom.js";
import { count } from "../../format.js";
import { link } from "../../parts.js";
import { here } from "../../route.js";
import { row } from "./ranking.js";

/**
 * @param {Api["Explanation"]} explanation
 * @param {import("../../route.js").Route} now
 * @param {import("./ranking.js").Rows} rows
 */
export function leftOut({ candidates, irrelevant, left_out, min_relevance }, now, rows) {
  if (candidates === 0) return undefined;
  const nearest = left_out ?? [];
  const threshold = min_relevance.toFixed(2);
  const lower = (Math.floor(100 * Math.min(1, ...nearest.map(({ relevance = 0 }) => relevance))) / 100).toFixed(2);
  const ways = [
    nearest.length > 0 && Number(lower) > 0 && link(here({ relevance: lower }), `Lower it to ${lower}`),
    irrelevant > 0 && link(here({ relevance: "0" }), "Leave nothing out"),
    now.relevance && link(here({ relevance: undefined }), "Use the usual threshold"),
  ];
  const told =
    irrelevant > 0
      ? `The threshold is a relevance of ${threshold}. These score best of those below it.`
      : `Every candidate reaches the threshold, a relevance of ${threshold}.`;
  return h(
    "section",
    "card ranking left-out",
    h("header", {}, h("h2", {}, "Left out as irrelevant"), h("span", "muted", count(irrelevant, "candidate"))),
    h("small", {}, told),
    h("p", "links", ways),
    nearest.length > 0 && h("ol", { "data-key": "left out" }, ...nearest.map((entry) => row(entry, rows))),
  );
}
