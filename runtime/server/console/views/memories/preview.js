/** @file What an agent would be told: at its next start in a project, or as context about a user. It records nothing. */

import { Problem, post, request } from "../../api.js";
import { fill, h } from "../../dom.js";
import { count } from "../../format.js";
import { caveat, load } from "../../parts.js";

/** @import {Route} from "../../route.js" */

/**
 * The ids of the memories that are in the text, and of those that its budget cut.
 * @typedef {{when: string, given: string[], cut: string[]}} Told
 */

/** Where there are no projects, any name gives what the first one would be told. */
const firstProject = "a new project";

const zone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export function previewPanel() {
  const title = h("h2");
  const content = h("div", "stack");
  // On a narrow screen it comes above the list, and so starts closed.
  const open = matchMedia("(width >= 68rem)").matches;
  return {
    element: h("details", { class: "card preview", open }, h("summary", {}, title), content),
    clear: () => fill(content),
    /**
     * @param {string | undefined} project
     * @param {Route} now
     * @param {AbortSignal} signal
     */
    async draw(project, now, signal) {
      const tense = now.at ? "would have been told" : "is told";
      title.textContent = `What an agent ${tense} ${now.user ? "about this user" : `at its next start in ${project ?? firstProject}`}`;
      /** @type {Told | undefined} */
      let told;
      await load(content, async () => {
        const answer = await (now.user ? context(now, signal) : start(project ?? firstProject, now, signal));
        if (answer.status === "unavailable") throw new Problem(503, `This cannot be worked out now: ${answer.reason}`);
        told = answer.told;
        const size = [count(told.given.length, "memory", "memories"), count(answer.tokens, "token")];
        if (answer.leftOut > 0) size.push(`no room for ${count(answer.leftOut, "other")}`);
        return [
          h("p", "muted", answer.text ? answer.lead : "Nothing. There is no rule, note or session to tell it."),
          caveat(answer),
          answer.text &&
            h("pre", { tabindex: 0, "aria-label": "The text", "data-key": "preview" }, answer.text.split(/(?<=\n)/).map(line)),
          answer.text && h("small", {}, size.join(" · ")),
        ];
      });
      return told;
    },
  };
}

/**
 * @param {string} project
 * @param {Route} now
 * @param {AbortSignal} signal
 */
async function start(project, now, signal) {
  /** @type {Api["Delivery"]} */
  const answer = await request("start", { tenant_id: now.tenant, as_of: now.at, project, time_zone: zone() }, { signal });
  const when = now.project || project === firstProject ? "at the next start" : `at the next start in ${project}`;
  const lead = "Word for word. It is told other memories later, when a prompt bears on them.";
  return { ...answer, lead, leftOut: answer.cut.length, told: { when, given: answer.delivered, cut: answer.cut } };
}

/**
 * @param {Route} now
 * @param {AbortSignal} signal
 */
async function context(now, signal) {
  /** @type {Api["Context"]} */
  const answer = await post("context", { tier: "L1", project: now.project, time_zone: zone() }, signal);
  const lead =
    "A user has no start of a session. This is what an application gets if it asks for context with no question: the latest memories that fit.";
  const given = (answer.recent ?? []).map(({ id }) => id);
  return { ...answer, lead, leftOut: answer.over_budget ?? 0, told: { when: "as context", given, cut: [] } };
}

/**
 * Sets headings and quoted words apart, and changes no character. The server keeps each memory to one line.
 * @param {string} text
 */
function line(text) {
  const [, head, quoted] = text.match(/^(- .*?: )(".*)$/s) ?? [];
  if (quoted) return h("span", "line", head, h("b", {}, quoted));
  return h("span", text.startsWith("== ") ? "line section" : "line", text);
}
