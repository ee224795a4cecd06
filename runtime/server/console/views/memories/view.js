/** @file What is remembered for a project or a user, beside what an agent is told of it. */

import { Problem, request } from "../../api.js";
import { fill, h, refresh } from "../../dom.js";
import { caveat, filters, link, load, page } from "../../parts.js";
import { firstPages, go, here } from "../../route.js";
import { caller } from "../../session.js";
import { userControls } from "../care/controls.js";
import { groups, isEmpty, memoryList } from "./list.js";
import { previewPanel } from "./preview.js";
import { hasUsers, userList } from "./users.js";

/** @import {Route} from "../../route.js" */

/** The chooser offers the projects that were written last. Any other is typed. */
const maxProjects = 30;

const resets = { ...firstPages, open: undefined };

/** @returns {import("../../parts.js").View} */
export function memoriesView() {
  const search = filters("Search", [{ name: "q", label: "Search these memories", type: "search" }], resets);
  const typedProject = filters("Show", [{ name: "project", label: "Another project" }], resets);
  const findUser = filters("Find", [{ name: "who", label: "Find a user by any part of the id", type: "search" }], resets);
  const chooser = h("select", { id: "project", change: () => go(here({ ...resets, project: chooser.value })) });
  const chooserField = h("label", "field", h("span", {}, "Project"), chooser);
  const tabs = h("nav", { class: "tabs", "aria-label": "Whose memories" });
  const trouble = h("div");
  const chips = h("nav", { class: "chips", "aria-label": "Kinds of memory" });
  const list = h("div");
  const preview = previewPanel();
  const toolbar = h("div", "toolbar");
  const body = h("div", "remembered", h("div", "stack", chips, list), preview.element);
  return {
    element: page("Memories", "What your agents remember, and where each memory came from.", tabs, toolbar, trouble, body),
    async draw(now, signal) {
      /** @type {Awaited<ReturnType<typeof survey>> | undefined} */
      let found;
      await load(trouble, async () => {
        found = await survey(now, signal);
        return caveat(found);
      });
      body.hidden = !found;
      if (!found) return Promise.all([fill(list), preview.clear()]);
      const { names, more, anyUsers, showsUsers } = found;
      refresh(tabs, now.user ? userTrail(now.user) : anyUsers && whose(showsUsers));
      for (const form of [search, typedProject, findUser]) form.show(now);
      const offered = [...new Set([...names, ...(now.project ? [now.project] : [])])].sort();
      refresh(chooser, [h("option", { value: "" }, "All projects"), ...offered.map((value) => h("option", { value }, value))]);
      chooser.value = now.project ?? "";
      place(
        toolbar,
        showsUsers ? [findUser.element] : [offered.length > 0 && chooserField, search.element, more && typedProject.element],
      );
      chips.hidden = preview.element.hidden = showsUsers;
      if (showsUsers) return Promise.all([preview.clear(), load(list, () => userList(now, signal))]);
      refresh(
        chips,
        [...groups].map(([kind, { title }]) => choice(title, { kind }, kind === (now.kind ?? ""))),
      );
      const told = preview.draw(now.project ?? names[0] ?? caller()?.projects?.[0], now, signal);
      return Promise.all([told, load(list, () => memoryList(now, told, signal))]);
    },
  };
}

/**
 * Finds the projects, and whether to lead to the users: on request, or where only they have memories.
 * @param {Route} now
 * @param {AbortSignal} signal
 */
async function survey(now, signal) {
  /** @type {[Api["ListedProjects"], boolean]} */
  const [{ projects, more, status, reason }, anyUsers] = await Promise.all([
    request("projects", { tenant_id: now.tenant, as_of: now.at, limit: maxProjects }, { signal }),
    !now.user && hasUsers(now, signal),
  ]);
  if (status === "unavailable") throw new Problem(503, `The memories cannot be listed: ${reason}`);
  const isUndecided = anyUsers && projects.length === 0 && !(now.show || now.project || now.kind || now.q || now.at);
  const showsUsers = (anyUsers && now.show === "users") || (isUndecided && (await isEmpty(now, signal)));
  return { names: projects.map(({ name }) => name), more, status, reason, anyUsers, showsUsers };
}

/**
 * Moving a field would take the focus from it, so the toolbar changes only if it must.
 * @param {HTMLElement} toolbar
 * @param {(HTMLElement | false | undefined)[]} fields
 */
function place(toolbar, fields) {
  const wanted = fields.filter(Boolean);
  if (wanted.length !== toolbar.children.length || wanted.some((field, i) => field !== toolbar.children[i]))
    fill(toolbar, wanted);
}

/**
 * @param {string} title
 * @param {Route} changes
 * @param {boolean} chosen
 */
const choice = (title, changes, chosen) =>
  h("a", { href: here({ ...resets, ...changes }), "aria-current": chosen && "true", "data-key": title }, title);

/** @param {boolean} showsUsers */
const whose = (showsUsers) => [
  choice("Projects", { show: "projects", who: undefined }, !showsUsers),
  choice("Users", { show: "users" }, showsUsers),
];

/**
 * A moment belongs to one user's log, so it is left behind with the user.
 * @param {string} user
 */
function userTrail(user) {
  const all = here({
    ...resets,
    show: "users",
    user: undefined,
    at: undefined,
    project: undefined,
    kind: undefined,
    q: undefined,
  });
  return [link(all, caller()?.projects?.length ? "← Projects" : "← All users"), h("strong", {}, `User ${user}`), userControls()];
}
