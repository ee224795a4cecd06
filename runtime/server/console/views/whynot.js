/** @file Where a recall loses a memory. */

import { h } from "../dom.js";
import { number } from "../format.js";
import { badge, link, properties } from "../parts.js";
import { there } from "../route.js";

/** @param {Diagnosis} diagnosis */
export function whyNot({ reason, detail, remedy, caveat, memory, arms }) {
  const findings = Object.entries(arms ?? {}).map(([name, arm]) => {
    const silence = arm.status === "unavailable" ? "is unavailable" : "does not rank it";
    return `${name} ${arm.rank ? `ranks it ${number(arm.rank)} of ${number(arm.hits)}` : arm.lacks ? `lacks it: ${arm.lacks}` : silence}`;
  });
  return h(
    "section",
    "card verdict",
    h("header", {}, h("h2", {}, detail), badge(reason)),
    properties([
      ["Memory", memory?.event && link(there("provenance", { id: memory.id }), memory.event.text || memory.id)],
      [
        "Ended by",
        memory?.ended_by && link(there("provenance", { id: memory.ended_by.id }), memory.ended_by.text || memory.ended_by.id),
      ],
      ["Arms", findings.join(" · ")],
      ["What to do", remedy],
    ]),
    caveat && h("p", "notice warn", caveat),
  );
}
