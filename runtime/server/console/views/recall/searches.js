/** @file What each of recall's searches found by itself. The API calls them arms. */

import { h } from "../../dom.js";
import { number } from "../../format.js";
import { badge, caveat, prose } from "../../parts.js";

const roles = new Map(Object.entries({ keywords: "by keywords", meaning: "by meaning", links: "by links" }));

/**
 * @param {string} plugin
 * @param {{role?: string}} arm
 */
export function searchName(plugin, { role = "" }) {
  if (plugin === "rerank") return "The reranker";
  return `The search ${roles.get(role) ?? `of ${plugin}`}`;
}

/**
 * @param {Api["Recalled"]} recalled
 * @param {Api["Explanation"]} explanation
 */
export function searches({ arms, hits }, explanation) {
  const given = new Set(hits?.map(({ id }) => id));
  return Object.entries(arms).map(([plugin, arm]) => search(plugin, arm, explanation.arms[plugin] ?? [], given));
}

/**
 * Warns, once for each reason, that a search did not see everything.
 * @param {Api["Recalled"]} recalled
 */
export function shortfalls({ arms }) {
  const partial = Object.values(arms).filter(({ status }) => status === "partial");
  return [...new Set(partial.map(({ reason }) => reason))].map((reason) => caveat({ status: "partial", reason }));
}

/**
 * @param {string} plugin
 * @param {Api["Arm"]} arm
 * @param {Api["Ranked"][]} ranking
 * @param {Set<string>} given
 */
function search(plugin, arm, ranking, given) {
  const name = searchName(plugin, arm);
  const rows = ranking.map((entry) =>
    h(
      "li",
      { class: given.has(entry.id) ? "kept" : "cut", "data-id": entry.id, title: entry.preview },
      h("span", "rank", String(entry.rank)),
      h("p", "text", entry.preview),
      h("span", "score", entry.score.toFixed(2)),
    ),
  );
  const found = arm.status === "ok" ? h("span", "muted", `found ${number(arm.hits)}`) : badge(arm.status);
  return h(
    "section",
    "card arm",
    h("header", {}, h("h2", {}, name, " ", arm.role && h("small", {}, plugin)), found),
    arm.reason && h("p", "muted", prose(arm.reason)),
    rows.length > 0 && h("ol", { tabindex: 0, "aria-label": name, "data-key": `search ${plugin}` }, rows),
  );
}
