/** @file The recall workbench: each arm's ranking beside the fused one, and where that was cut. */

import { parse, post } from "../api.js";
import { fill, h } from "../dom.js";
import { count, day, number } from "../format.js";
import { badge, caveat, empty, filters, link, load, page } from "../parts.js";
import { here, there } from "../route.js";
import { whyNot } from "./whynot.js";

/** @import {Route} from "../route.js" */

const defaultLimit = 10;
const roleColours = new Map(Object.entries({ keywords: "--c1", meaning: "--c2", links: "--c3" }));
/** @type {Map<string, string | undefined>} By signal. Each answer adds its arms. */
const colours = new Map([["context", "--faint"]]);

/** @param {string} signal */
const colour = (signal) => `var(${colours.get(signal) ?? "--c5"})`;

/** @param {Route} now */
const requestOf = (now) => ({
  ...parse(now.options ?? "{}"),
  query: now.q,
  limit: now.limit ? Number(now.limit) : undefined,
  max_tokens: now.budget ? Number(now.budget) : undefined,
  project: now.project,
});

/** @returns {import("../parts.js").View} */
export function recallView() {
  const form = filters("Recall", [
    { name: "q", label: "Question", type: "search", placeholder: "What would an agent ask?", required: true },
    { name: "project", label: "Project", placeholder: "any" },
    { name: "limit", label: "Limit", type: "number", min: 1, max: 1000, placeholder: defaultLimit },
    { name: "budget", label: "Tokens", type: "number", min: 1, placeholder: "any" },
  ]);
  const expecting = filters("Why not?", [
    { name: "expect", label: "Missing a memory?", placeholder: "Its id, or a phrase from it" },
  ]);
  expecting.element.classList.add("aside");
  const options = h("div");
  const verdict = h("div");
  const results = h("div", { pointerover: trace, focusin: trace });
  const element = page(
    "Recall",
    "How each arm ranks the memory, and what an agent would be given.",
    form.element,
    options,
    expecting.element,
    verdict,
    results,
  );
  return {
    element,
    async draw(now, signal) {
      form.show(now);
      expecting.show(now);
      expecting.element.hidden = !now.q;
      fill(
        options,
        now.options &&
          h("p", "notice", "Also asked with", h("code", {}, now.options), link(here({ options: undefined }), "Drop")),
      );
      if (!now.q) {
        fill(verdict);
        return fill(results, empty("Ask a question", "The answer is the one that an agent would get, with the working shown."));
      }
      await Promise.all([
        load(results, async () => workbench(await post("recall", { ...requestOf(now), explain: true }, signal), now)),
        load(verdict, async () => now.expect && whyNot(await post("why-not", { ...requestOf(now), expect: now.expect }, signal))),
      ]);
    },
  };
}

/**
 * Lights up the event under the pointer or the focus in every ranking.
 * @param {Event} event
 */
function trace({ target, currentTarget }) {
  if (!(target instanceof Element && currentTarget instanceof Element)) return;
  const id = target.closest("[data-id]")?.getAttribute("data-id");
  for (const row of currentTarget.querySelectorAll("[data-id]"))
    row.classList.toggle("traced", row.getAttribute("data-id") === id);
}

/**
 * @param {Recalled} recalled
 * @param {Route} now
 */
function workbench(recalled, now) {
  for (const [name, { role = "" }] of Object.entries(recalled.arms)) colours.set(name, roleColours.get(role));
  const hits = new Map(recalled.hits.map((hit) => [hit.id, hit]));
  const fused = recalled.explanation?.fused ?? [];
  const best = Math.max(...fused.map(({ score }) => score));
  const rows = fused.flatMap((entry, i) => [
    entry.cut !== fused[i - 1]?.cut && cutLine(entry.cut ?? "none", now),
    fusedRow(entry, hits.get(entry.id), best),
  ]);
  const total = `${number(hits.size)} of ${count(recalled.explanation?.candidates ?? 0, "candidate")} · ${count(recalled.tokens, "token")}`;
  const answered = Object.values(recalled.arms).some(({ status }) => status !== "unavailable");
  const nothing = answered
    ? empty("Nothing matches", "Try other words, or ask why not of a memory that you expected.")
    : empty("No arm could answer", "Each arm gives its reason here.");
  const arms = Object.entries(recalled.arms).map(([name, arm]) =>
    armColumn(name, arm, recalled.explanation?.arms[name] ?? [], hits),
  );
  return h(
    "div",
    "workbench",
    h(
      "section",
      "card fused",
      h("header", {}, h("h2", {}, "Fused"), h("span", "muted", total)),
      legend(fused),
      fused.length > 0 ? h("ol", {}, rows) : nothing,
    ),
    h("div", "arms", arms),
  );
}

/** @param {Ranked[]} fused */
function legend(fused) {
  const signals = new Set(fused.flatMap(({ shares }) => Object.keys(shares ?? {})));
  return h("p", "legend", ...[...signals].map((signal) => h("span", { "--colour": colour(signal) }, signal)));
}

/**
 * @param {NonNullable<Ranked["cut"]> | "none"} cut
 * @param {Route} now
 */
function cutLine(cut, now) {
  const reasons = {
    none: "Still given",
    relevance: "Not relevant",
    copy: "Another event has the same text",
    limit: `Past the limit of ${now.limit ?? defaultLimit}`,
    budget: `Over the budget of ${now.budget} tokens`,
    duplicate: "Another event stands for this one",
  };
  return h("li", `cut-line ${cut}`, reasons[cut]);
}

/**
 * @param {Ranked} entry
 * @param {Hit | undefined} hit
 * @param {number} best
 */
function fusedRow(entry, hit, best) {
  const shares = Object.entries(entry.shares ?? {}).map(([signal, share]) =>
    h("i", { title: `${signal} ${share.toFixed(3)}`, "--colour": colour(signal), "--share": Math.max(0, share / best) }),
  );
  const about = hit
    ? [
        link(there("entity", { entity: hit.entity_id }), hit.entity_id),
        ` · ${hit.standing} · ${day(hit.timestamp)} · relevance ${(hit.relevance ?? 0).toFixed(2)}`,
        hit.outdated_at ? ` · seems outdated by a memory of ${day(hit.outdated_at)}` : "",
      ]
    : link(here({ expect: entry.id }), "Why not?");
  return h(
    "li",
    { class: hit ? "hit" : "cut", "data-id": entry.id },
    h("span", "rank", String(entry.rank)),
    h("div", {}, h("p", "text", link(there("provenance", { id: entry.id }), hit?.text ?? entry.preview)), h("small", {}, about)),
    h("div", "score", entry.score.toFixed(2), h("span", "shares", shares)),
  );
}

/**
 * @param {string} name
 * @param {Arm} arm
 * @param {Ranked[]} ranking
 * @param {Map<string, Hit>} hits
 */
function armColumn(name, arm, ranking, hits) {
  const rows = ranking.map((entry) =>
    h(
      "li",
      { class: hits.has(entry.id) ? "kept" : "cut", "data-id": entry.id, title: entry.preview },
      h("span", "rank", String(entry.rank)),
      h("p", "text", entry.preview),
      h("span", "score", entry.score.toFixed(2)),
    ),
  );
  return h(
    "section",
    { class: `card arm ${rows.length === 0 ? "silent" : ""}`, "--colour": colour(name) },
    h("header", {}, h("h2", {}, name), arm.status === "ok" ? h("span", "muted", count(arm.hits, "hit")) : badge(arm.status)),
    arm.status === "unavailable" ? h("p", "muted", arm.reason) : caveat(arm),
    rows.length > 0 && h("ol", { tabindex: 0, "aria-label": `The ranking of ${name}` }, rows),
  );
}
