/** @file The Recall view: a question, what an agent would be given for it, and why. */

import { parse, post } from "../../api.js";
import { fill, h, refresh, rowsOf } from "../../dom.js";
import { empty, filters, link, load, page, reveal } from "../../parts.js";
import { here } from "../../route.js";
import { leftOut } from "./left_out.js";
import { defaultLimit, ranking } from "./ranking.js";
import { searches, shortfalls } from "./searches.js";
import { whyNot } from "./whynot.js";

/** @import {Route} from "../../route.js" */

/** @param {string} [text] */
const numberOf = (text) => (text ? Number(text) : undefined);

/** @param {Route} now */
const requestOf = (now) => ({
  time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  ...parse(now.options ?? "{}"),
  ...(now.relevance && { min_relevance: Number(now.relevance) }),
  query: now.q,
  limit: numberOf(now.limit),
  max_tokens: numberOf(now.budget),
  project: now.project,
});

/** @returns {import("../../parts.js").View} */
export function recallView() {
  const form = questionForm();
  const options = h("div");
  const verdict = h("div", { tabindex: -1, class: "verdicts" });
  /** @type {string | null | undefined} The event under the pointer or the focus. */
  let traced;
  /** @param {Event} event */
  const trace = ({ target }) => {
    traced = target instanceof Element ? target.closest("[data-id]")?.getAttribute("data-id") : undefined;
    lightUp(results, traced);
  };
  const results = h("div", { pointerover: trace, focusin: trace });
  /** @type {import("./ranking.js").Rows} */
  const rows = { opened: new Map(), askWhyNot: form.askWhyNot };
  const lead = "What an agent would be given for a question, and why.";
  return {
    element: page("Recall", lead, form.element, options, verdict, results),
    async draw(now, signal) {
      form.show(now);
      const drop = link(here({ options: undefined }), "Drop");
      refresh(options, now.options && h("p", "notice", "Also asked with", h("code", {}, now.options), drop));
      if (!now.q) {
        fill(verdict);
        return fill(results, empty("Ask a question", "The answer is the one that an agent would get, with the working shown."));
      }
      const request = requestOf(now);
      await Promise.all([
        load(results, async () =>
          lightUp(workbench(await post("recall", { ...request, explain: true }, signal), now, rows), traced),
        ),
        load(verdict, async () => now.expect && whyNot(await post("why-not", { ...request, expect: now.expect }, signal), now)),
      ]);
      const asked = form.takeAsked();
      if (asked && now.expect) {
        verdict.focus({ preventScroll: true });
        reveal(verdict);
      }
    },
  };
}

/** "Why not?" is a part of the question's form, so it is always asked of what is typed there. */
function questionForm() {
  const { element, show } = filters("Recall", [
    { name: "q", label: "Question", type: "search", placeholder: "What would an agent ask?", required: true },
    { name: "project", label: "Project", placeholder: "any" },
    { name: "limit", label: "Limit", type: "number", min: 1, max: 1000, placeholder: defaultLimit },
    { name: "budget", label: "Max tokens", type: "number", min: 1, placeholder: "any" },
    { name: "relevance", label: "Min relevance", type: "number", min: 0, max: 1, step: "any", placeholder: "auto" },
    { name: "expect", label: "Missing a memory?", placeholder: "Its id, or a phrase from it" },
  ]);
  const expect = /** @type {HTMLInputElement} */ (element.elements.namedItem("expect"));
  const button = h("button", {}, "Why not?");
  const aside = h("div", "missing", expect.parentElement, button);
  element.append(aside);
  element.classList.add("question");
  let asked = false;
  element.addEventListener("submit", ({ submitter }) => {
    asked = submitter === button || document.activeElement === expect;
  });
  return {
    element,
    /** @param {Route} now */
    show(now) {
      show(now);
      aside.hidden = !now.q;
    },
    /** @param {string} id */
    askWhyNot(id) {
      // An id is exact, and a field's default is not trimmed.
      expect.value = expect.defaultValue = id;
      element.requestSubmit(button);
    },
    /** Tells once that a person has just asked why not. */
    takeAsked() {
      const was = asked;
      asked = false;
      return was;
    },
  };
}

/**
 * Lights up one event in every ranking.
 * @param {Element} rankings
 * @param {string | null} [id]
 */
function lightUp(rankings, id) {
  for (const row of rankings.querySelectorAll("[data-id]")) row.classList.toggle("traced", row.getAttribute("data-id") === id);
  return rankings;
}

/**
 * @param {Api["Recalled"]} recalled
 * @param {Route} now
 * @param {import("./ranking.js").Rows} rows
 */
function workbench(recalled, now, rows) {
  const { explanation } = recalled;
  if (!explanation) return h("div");
  const side = h("div", rowsOf("stack"), leftOut(explanation, now, rows), searches(recalled, explanation));
  const bench = h("div", rowsOf("workbench"), ranking(recalled, explanation, now, rows), side);
  return h("div", rowsOf("stack"), shortfalls(recalled), bench);
}
