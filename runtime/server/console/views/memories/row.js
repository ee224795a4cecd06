/** @file One memory in plain words: what it says, who said it, what it replaced, and whether an agent is told it. */

import { h } from "../../dom.js";
import { clip, day, moment, plain, words } from "../../format.js";
import { here, there } from "../../route.js";
import { controls } from "../care/controls.js";

/** @import {Route} from "../../route.js" */
/** @import {Told} from "./preview.js" */
/** @typedef {Api["ListedMemory"]} Memory */

/** A longer text is cut until it is opened. */
const shortLength = 360;

/** @type {Record<Memory["kind"], string>} */
const kindNames = {
  rule: "Rule",
  preference: "Preference",
  decision: "Decision",
  record: "Approved",
  note: "Note",
  fact: "Fact",
  session: "Session",
  message: "Message",
  lesson: "Lesson",
};

const authors = new Map([
  ["user", "the user"],
  ["tool", "a tool"],
  ["agent", "an agent"],
  ["model", "a model"],
  ["approved", "an approver"],
]);

/**
 * @param {Memory} memory
 * @param {Told | undefined} told
 * @param {Route} now
 */
export function row(memory, told, now) {
  const isOpen = now.open === memory.id;
  const earlier = memory.replaces ?? [];
  /** @param {unknown} value */
  const shown = (value) => (isOpen ? plain(value) : clip(plain(value), shortLength));
  const isLong = [memory, ...earlier].some(({ value }) => plain(value).length > shortLength);
  const toggle = { href: here({ open: isOpen ? undefined : memory.id }), class: "toggle", "data-key": `open ${memory.id}` };
  const trace = { href: there("provenance", { id: memory.id }), "data-key": `trace ${memory.id}`, title: "Trace this memory" };
  return h(
    "li",
    { class: `memory ${memory.kind}`, "data-id": memory.id },
    h("span", "kind", kindNames[memory.kind]),
    h(
      "div",
      "said",
      h("p", "words", subject(memory), shown(memory.value)),
      h("p", "origin", h("a", trace, source(memory)), " · ", date(memory.timestamp), home(memory, now)),
      earlier.map(({ value, standing, timestamp }) =>
        h("p", "replaced", "Replaces ", h("del", {}, shown(value)), ` from ${authors.get(standing)}, `, date(timestamp)),
      ),
      isLong && h("a", toggle, isOpen ? "Show less" : "Show all"),
      h("footer", {}, h("p", "marks-of", marks(memory, told)), controls(memory)),
    ),
  );
}

/** @param {string} time */
const date = (time) => h("time", { datetime: time, title: moment(time) }, day(time));

/**
 * Says what a fact is about, or which record it is.
 * @param {Memory} memory
 */
function subject({ key, name, entity_id: entity }) {
  const label = key === undefined ? name : [entity !== "user" && entity, words(key)].filter(Boolean).join(" · ");
  return label && h("span", "subject", `${label}: `);
}

/** @param {Memory} memory */
function author({ kind, standing, speaker, revision, stamp, file }) {
  const who = authors.get(standing);
  if (kind === "record")
    return `Approved by ${stamp?.writer ?? "the store's owner"}${Number(revision) > 1 ? `, revision ${revision}` : ""}`;
  if (kind === "lesson") return `Proposed by ${who}`;
  if (kind === "session" && stamp?.route === "hook") return "Summed up by memrt";
  if (kind === "session" && stamp?.route === "provider") return "Summed up by a model";
  if (file && standing === "agent") return `Imported from ${file}`;
  if (speaker && standing !== "user") return `Said by ${speaker === "assistant" ? "the assistant" : speaker}`;
  return `${standing === "user" ? "Said" : "Reported"} by ${who}`;
}

/**
 * Who said it is the runtime's word. Where from is the writer's own claim, unless the stamp has it too.
 * @param {Memory} memory
 */
function source(memory) {
  const { stamp, file, kind } = memory;
  // A correction is filed under the agent and the session of what it replaces, whoever makes it.
  const isInherited = Boolean(memory.replaces?.length) && stamp?.route !== "hook";
  const agent = !isInherited && memory.agent;
  const inSession = stamp?.route === "hook" || (kind === "session" && !isInherited);
  const parts = [
    inSession ? `${kind === "session" ? "from" : "in"} a session${agent ? ` with ${agent}` : ""}` : agent && `as ${agent}`,
    stamp?.route === "mcp" && "through MCP",
    stamp?.route === "provider" && kind === "fact" && "from a message",
    memory.source && !file && (stamp?.source ? `from ${stamp.source}` : `citing ${memory.source}`),
    stamp?.writer && kind !== "record" && `with the token ${stamp.writer}`,
  ];
  return [author(memory), ...parts].filter(Boolean).join(" ");
}

/**
 * Names a memory's project, where the page's own does not say it.
 * @param {Memory} memory
 * @param {Route} now
 */
function home({ project }, now) {
  if (now.project) return !project && " · for every project";
  return project && ` · in ${project}`;
}

/**
 * @param {Memory} memory
 * @param {Told | undefined} told
 */
function marks({ id, kind, pinned, disputed }, told) {
  return [
    pinned && h("span", "badge good", "Pinned"),
    disputed && h("span", "badge bad", "Disputed by another value"),
    kind === "lesson" && h("span", "badge warn", "Waits for approval"),
    told?.given.includes(id) && h("span", "told", `Told ${told.when}`),
    told?.cut.includes(id) && h("span", "told no-room", `No room ${told.when}`),
  ];
}
