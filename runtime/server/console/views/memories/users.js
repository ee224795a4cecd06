/** @file The users of a tenant, each of whom leads to their own memories. */

import { Problem, request } from "../../api.js";
import { h, rowsOf } from "../../dom.js";
import { day } from "../../format.js";
import { empty, link } from "../../parts.js";
import { go, here, there } from "../../route.js";
import { caller } from "../../session.js";
import { cursor, pager } from "./pages.js";

/** @import {Route} from "../../route.js" */

const pageUsers = 50;
/** Among several daemons, the feed is slow to tell of users that another one owns. So the list is also read by the clock. */
const rereadMs = 4000;

/**
 * A caller that is bound to projects may not list users. If the list fails, it is offered all the same, and says why.
 * @param {Route} now
 * @param {AbortSignal} signal
 */
export async function hasUsers(now, signal) {
  if (caller()?.projects?.length) return false;
  try {
    /** @type {Api["Users"]} */
    const first = await request("users", { tenant_id: now.tenant, limit: 1 }, { signal });
    return first.users.length > 0 || Boolean(first.cursor);
  } catch (error) {
    if (error instanceof Problem && error.status === 503) return true;
    throw error;
  }
}

/**
 * @param {Route} now
 * @param {AbortSignal} signal
 */
export async function userList(now, signal) {
  const query = { tenant_id: now.tenant, contains: now.who, cursor: cursor(now), limit: pageUsers };
  /** @type {Api["Users"]} */
  const page = await request("users", query, { signal });
  setTimeout(() => signal.aborted || go(here({})), rereadMs);
  // Pages come in no order, so to sort one of several would suggest that a user is missing.
  if (!page.cursor && !now.before) page.users.sort((a, b) => a.user_id.localeCompare(b.user_id, "en", { numeric: true }));
  const rows = page.users.map(({ user_id: user, created_at: since }) =>
    h("li", {}, link(there("memories", { user, at: undefined }), user), h("small", {}, `since ${day(since)}`)),
  );
  const none = page.cursor
    ? empty("None so far", "There are more users to look through on the next page.")
    : empty("No user fits", "Try a shorter part of the id.");
  return h(
    "div",
    rowsOf("stack"),
    now.at && h("p", "notice warn", "These are today's users. Each has a past of their own: open one, and then move the slider."),
    h(
      "div",
      rowsOf("card listed"),
      rows.length > 0 ? h("ul", rowsOf("users"), rows) : none,
      pager(now, page.cursor, ["Previous", "Next"]),
    ),
  );
}
