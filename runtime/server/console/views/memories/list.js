/** @file A page of memories, or why there are none. */

import { Problem, request } from "../../api.js";
import { h, rowsOf } from "../../dom.js";
import { caveat, empty, link } from "../../parts.js";
import { there } from "../../route.js";
import { cursor, pager } from "./pages.js";
import { row } from "./row.js";

/** @import {Route} from "../../route.js" */
/** @import {Told} from "./preview.js" */

const pageMemories = 25;

const named = {
  rule: {
    title: "Rules",
    kinds: ["rule", "preference", "decision"],
    source: 'A rule is taken from a prompt, such as "From now on, use tabs".',
  },
  fact: { title: "Facts", kinds: ["fact"], source: "A fact is stated with `memrt observe`, or drawn from messages by a model." },
  note: { title: "Notes", kinds: ["note"], source: "A note is written with `memrt remember`, or by an agent." },
  session: { title: "Sessions", kinds: ["session"], source: "A connected agent leaves a summary of each session." },
  message: { title: "Messages", kinds: ["message"], source: "Messages come from an application, or from an imported chat." },
  record: { title: "Approved", kinds: ["record"], source: "A person approves a decision or a procedure, often from a lesson." },
  lesson: { title: "To approve", kinds: ["lesson"], source: "An agent proposes a lesson, which waits here for a person." },
};

const everything = { title: "All", kinds: Object.values(named).flatMap(({ kinds }) => kinds), source: "" };

/** The filters, by their value of `kind` in the URL. */
export const groups = new Map(Object.entries({ "": everything, ...named }));

/**
 * @param {Route} now
 * @param {import("../../api.js").Query} options
 * @param {AbortSignal} signal
 */
async function list(now, options, signal) {
  const kind = groups.get(now.kind ?? "")?.kinds ?? now.kind;
  const query = { tenant_id: now.tenant, as_of: now.at, project: now.project, kind, query: now.q, ...options };
  /** @type {Api["Listed"]} */
  const page = await request("list", query, { signal });
  if (page.status === "unavailable") throw new Problem(503, `The memories cannot be listed: ${page.reason}`);
  return page;
}

/**
 * @param {Route} now
 * @param {AbortSignal} signal
 */
export const isEmpty = async (now, signal) => (await list(now, { limit: 1 }, signal)).memories.length === 0;

/**
 * @param {Route} now
 * @param {Promise<Told | undefined>} preview
 * @param {AbortSignal} signal
 */
export async function memoryList(now, preview, signal) {
  const [page, told] = await Promise.all([
    list(now, { details: true, cursor: cursor(now), limit: pageMemories }, signal),
    preview,
  ]);
  const rows = page.memories.map((memory) => row(memory, told, now));
  return h(
    "div",
    rowsOf("stack"),
    caveat(page),
    h(
      "div",
      rowsOf("card listed"),
      rows.length > 0 ? h("ol", rowsOf("memories"), rows) : nothing(now, Boolean(page.cursor)),
      pager(now, page.cursor, now.q ? ["Better matches", "More matches"] : ["Newer", "Older"]),
    ),
    now.q &&
      h(
        "p",
        "muted",
        "This finds whole words. ",
        link(there("recall", { q: now.q, project: now.project }), "Recall also searches by meaning"),
        ".",
      ),
  );
}

/**
 * @param {Route} now
 * @param {boolean} hasMore
 */
function nothing(now, hasMore) {
  const source = groups.get(now.kind ?? "")?.source;
  if (hasMore) return empty("None so far", "There is more to look through on the next page.");
  if (now.before) return empty("There are no more", "Go back a page.");
  if (now.q) return empty("No memory has these words", "Try other words, or look among all kinds and projects.");
  if (source) return empty("There are none of this kind", source);
  if (now.user) return empty("Nothing is remembered for this user", "Check the id, which must be given in full.");
  const outsideUsers = now.show ? "Nothing is remembered for any project" : "Nothing is remembered yet";
  return empty(
    now.project ? "Nothing is remembered for this project" : outsideUsers,
    "Connect a coding agent with `memrt connect`, or write a note. Events of other kinds are in the Timeline.",
    'memrt remember "Deploys are frozen on Fridays"',
  );
}
