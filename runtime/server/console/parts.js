/** @file The small pieces that every view is made of. */

import { Problem } from "./api.js";
import { h, refresh, rowsOf } from "./dom.js";
import { words } from "./format.js";
import { go, here, route } from "./route.js";
import { isRelayed } from "./token.js";

/** @import {Attributes, Child} from "./dom.js" */
/** @import {Route} from "./route.js" */

/**
 * A view is built once, and drawn again whenever the URL changes or the feed has news.
 * @typedef {{element: HTMLElement, draw: (now: Route, signal: AbortSignal) => Promise<unknown>}} View
 */

const tones = new Map(
  Object.entries({
    good: ["ok", "current", "delivered", "approved"],
    warn: [
      "partial",
      "disputed",
      "superseded",
      "overruled",
      "below_limit",
      "below_relevance",
      "over_budget",
      "out_of_scope",
      "no_match",
    ],
    bad: ["unavailable", "halted", "retracted", "ended", "deleted", "forgotten", "rejected", "never_captured", "not_indexed"],
  }).flatMap(([tone, states]) => states.map((state) => /** @type {const} */ ([state, tone]))),
);

/** @param {string} state */
export const badge = (state) => h("span", `badge ${tones.get(state) ?? ""}`, words(state));

/**
 * @param {string} href
 * @param {Child} text
 */
export const link = (href, text) => h("a", { href, "data-key": href }, text);

/**
 * @param {string} title
 * @param {string} lead
 * @param {(Child | Child[])[]} content
 */
export const page = (title, lead, ...content) =>
  h("div", "page", h("header", "heading", h("h1", {}, title), h("p", {}, lead)), ...content);

/**
 * @param {string} title
 * @param {Child} aside
 * @param {(Child | Child[])[]} content
 */
export const card = (title, aside, ...content) =>
  h("section", "card", h("header", {}, h("h2", {}, title), aside && h("span", "muted", aside)), ...content);

/** @param {string} word */
const forShell = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The commands in hints that are about a whole tenant or store. They refuse --user. */
const takesNoUser = /^memrt (connect|contract|doctor|limits|plugin (install|list|rebuild)|provider|repair|token)\b/;

/**
 * Points a memrt command at a tenant and a user.
 * @param {string} line
 * @param {Route} scope
 */
function scoped(line, { tenant, user }) {
  const flags = Object.entries({ "--tenant": tenant !== "default" && tenant, "--user": !takesNoUser.test(line) && user });
  const lacking = flags.flatMap(([flag, name]) => (name && !line.includes(flag) ? [flag, forShell(name)] : []));
  return /^memrt (?!serve|console|source)/.test(line) ? [line, ...lacking].join(" ") : line;
}

/**
 * A command to copy, for the tenant and the user that the page shows.
 * @param {string} line
 * @param {Route} [scope]
 */
export const command = (line, scope = route()) => h("code", "command", scoped(line, scope));

/**
 * A sentence of memrt's own, with what it has between backticks as code. Stored text never goes through it.
 * @param {string} text
 */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? h("code", {}, scoped(part, route())) : part));

/**
 * Scrolls no further than it takes to bring an element into view.
 * @param {Element} element
 */
export const reveal = (element) => element.scrollIntoView({ block: "nearest" });

/**
 * Says that there is nothing, and what would change that.
 * @param {string} title
 * @param {string} advice
 * @param {string} [line] A command.
 */
export function empty(title, advice, line) {
  const past = route().at && h("p", {}, "You are looking at the past. ", link(here({ at: undefined }), "Return to now"));
  return h("div", "empty", h("strong", {}, title), h("p", {}, prose(advice)), line && command(line), past);
}

/**
 * Warns of an answer that is not whole.
 * @param {{status: string, reason?: string}} answer
 */
export const caveat = ({ status, reason }) =>
  status !== "ok" && h("div", "notice warn", h("p", {}, prose(`This answer may lack something: ${reason ?? status}`)));

const remedies = new Map([
  [0, "Check that `memrt serve` is running and in reach. The page keeps trying."],
  [403, "Sign out, and use a token that has the right to do this."],
  [429, "Wait a moment, or ask an admin to raise the tenant's rate."],
  [503, "The Plugins view shows what is behind or halted."],
]);

/** @param {Problem} problem */
export const remedy = ({ status }) =>
  status === 0 && isRelayed() ? "Run `memrt console` again, and open the new link." : (remedies.get(status) ?? "");

/**
 * Fills a part of a view with what an API call gives, or else with why it failed. A refused token is for the shell.
 * @param {Element} element
 * @param {() => Promise<Child | Child[]>} make
 */
export async function load(element, make) {
  try {
    refresh(element, await make());
  } catch (error) {
    if (!(error instanceof Problem) || error.status === 401) throw error;
    refresh(element, failure(error));
  }
}

/** @param {Problem} problem */
export function failure(problem) {
  return h(
    "div",
    { class: "notice bad", role: "alert" },
    h("p", {}, h("strong", {}, prose(problem.message)), " ", prose(remedy(problem))),
    h("button", { type: "button", click: () => go(here({})) }, "Try again"),
  );
}

/**
 * Reads a field without the blanks that come with pasting. A name that came from the URL stays exact.
 * @param {HTMLInputElement} input
 */
export const typed = ({ value, defaultValue }) => (value === defaultValue ? value : value.trim());

/**
 * Gives a field the URL's value when that has changed, and otherwise leaves what is being typed.
 * @param {HTMLInputElement} input
 * @param {string} [value]
 */
export function offer(input, value = "") {
  if (input.defaultValue !== value) input.value = input.defaultValue = value;
}

/**
 * A form whose fields are parameters of the URL.
 * @param {string} action
 * @param {(Attributes & {name: string, label: string})[]} fields
 * @param {Route} [resets] What else a submission changes.
 */
export function filters(action, fields, resets) {
  const inputs = fields.map(({ label, ...attributes }) => {
    const input = h("input", { autocomplete: "off", spellcheck: "false", ...attributes });
    return { input, field: h("label", `field ${input.type}`, h("span", {}, label), input) };
  });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    go(here({ ...resets, ...Object.fromEntries(inputs.map(({ input }) => [input.name, typed(input)])) }));
  };
  /** @param {Route} now */
  const show = (now) => {
    for (const { input } of inputs) offer(input, now[input.name]);
  };
  const labels = inputs.map(({ field }) => field);
  return { element: h("form", { class: "filters", submit }, labels, h("button", "primary", action)), show };
}

/** @param {[string, Child][]} rows Those with no value are left out. */
export const properties = (rows) =>
  h("dl", "properties", ...rows.map(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, value)] : [])));

/** @param {unknown} value */
export const json = (value) => h("pre", { tabindex: 0 }, JSON.stringify(value, null, 2));

/**
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 */
export function table(headings, rows) {
  const head = h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)));
  const body = h("table", rowsOf(), h("thead", {}, head), h("tbody", rowsOf(), rows));
  return h("div", { ...rowsOf("scroll"), "data-key": headings.join() }, body);
}

/** @param {number} share From 0 to 1. */
export const meter = (share) => h("span", { class: "meter", "--share": share });
