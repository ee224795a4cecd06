/** @file Where a recall loses a memory. */

import { h } from "../../dom.js";
import { number, reason as reasonWords } from "../../format.js";
import { badge, caveat, link, properties, prose } from "../../parts.js";
import { here, there } from "../../route.js";
import { searchName } from "./searches.js";

/** @param {Api["ArmFinding"]} arm */
function finding({ rank, hits, lacks, status }) {
  if (rank) return `ranks it ${number(rank)} of ${number(hits)}`;
  return lacks ?? (status === "unavailable" ? "is unavailable" : "does not rank it");
}

/** For any other reason, a memory that has no rank was lost before the searches had their say. */
const searched = ["no_match", "not_enriched", "below_limit"];

/** @param {Api["Evidence"]} ender */
function ending({ id, event_type: type, text }) {
  const words = type === "agent.memory.retracted" ? `A retraction. ${reasonWords(text)}` : text || id;
  return link(there("provenance", { id }), words);
}

/**
 * @param {Api["Diagnosis"]} diagnosis
 * @param {import("../../route.js").Route} now
 */
export function whyNot({ reason, detail, remedy, status, caveat: lack, memory, matches = 0, rank, arms }, now) {
  const findings = Object.entries(((rank || searched.includes(reason)) && arms) || {}).map(([plugin, arm]) =>
    h("li", {}, searchName(plugin, arm), " ", prose(finding(arm))),
  );
  const ender = memory?.ended_by;
  return h(
    "section",
    "card verdict",
    h("header", {}, h("h2", {}, prose(detail)), badge(reason)),
    properties([
      ["Question", now.q],
      ["Memory", memory?.event ? link(there("provenance", { id: memory.id }), memory.event.text || memory.id) : now.expect],
      ["Chosen", matches > 1 && `Of ${number(matches)} events with that phrase, this one got furthest.`],
      ["Ended by", ender && ending(ender)],
      ["Searches", findings.length > 0 && h("ul", {}, findings)],
      ["What to do", h("span", {}, prose(remedy))],
    ]),
    caveat({ status, reason: lack }),
    h("p", "links", link(here({ expect: undefined }), "Close")),
  );
}
