/** @file A form for any plugin's query, made from the schema of its arguments. */

import { ask, parse } from "../api.js";
import { fill, h } from "../dom.js";
import { number, plain } from "../format.js";
import { caveat, json, link, load } from "../parts.js";
import { go, here } from "../route.js";

/** @typedef {{name: string, isText: boolean, input: HTMLInputElement | HTMLSelectElement}} Control */

export function queryForm() {
  const tabs = h("nav", { class: "chips", "aria-label": "Queries" });
  const holder = h("div");
  const result = h("div", "answer");
  const element = h("section", "card query", h("header", {}, h("h2", {}, "Ask it")), tabs, holder, result);
  let built = "";

  /**
   * @param {Inspection} plugin
   * @param {import("../route.js").Route} now
   * @param {AbortSignal} signal
   */
  async function draw(plugin, now, signal) {
    const queries = plugin.manifest.queries ?? [];
    const query = queries.find(({ name }) => name === now.query) ?? queries[0];
    fill(
      tabs,
      ...queries.map(({ name }) =>
        Object.assign(link(here({ query: name, args: undefined }), name), { ariaCurrent: String(name === query?.name) }),
      ),
    );
    // The form is kept while the slider moves, with whatever is being typed.
    const key = JSON.stringify([plugin.name, query, now.args]);
    if (key !== built) fill(holder, query ? form(query, now.args) : h("p", "muted", "It has no queries."));
    built = key;
    await load(result, async () => {
      if (!query || !now.args) return undefined;
      /** @type {Answer<unknown>} */
      const answer = await ask(plugin.name, query.name, now.args, signal);
      return [h("h3", {}, `The answer at offset ${number(answer.offset)}`), caveat(answer), json(answer.result)];
    });
  }
  return { element, draw };
}

/**
 * @param {Query} query
 * @param {string} [args]
 */
function form(query, args) {
  const given = parse(args ?? "{}") ?? {};
  const required = query.arguments?.required ?? [];
  const fields = Object.entries(query.arguments?.properties ?? {})
    .toSorted(([a], [b]) => Number(required.includes(b)) - Number(required.includes(a)))
    .map(([name, schema]) => field(name, schema, required.includes(name), given[name], query.examples?.[0]?.[name]));
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    go(here({ query: query.name, args: write(fields) }));
  };
  const labels = fields.map(({ label }) => label);
  return h(
    "form",
    { submit },
    h("p", "muted", query.description),
    labels,
    h("button", { class: "primary", "data-key": "ask" }, "Ask"),
  );
}

/**
 * @param {string} name
 * @param {Schema} schema
 * @param {boolean} required
 * @param {unknown} value
 * @param {unknown} example
 */
function field(name, schema, required, value, example) {
  const types = [schema.type ?? "any"].flat().filter((type) => type !== "null");
  const isText = types.join() === "string";
  const choices = schema.enum ?? (types.join() === "boolean" ? ["true", "false"] : undefined);
  const attributes = { name, required, "data-key": `argument ${name}` };
  const input = choices
    ? h("select", attributes, ...["", ...choices].map((choice) => h("option", {}, choice)))
    : h("input", {
        ...attributes,
        placeholder: example !== undefined && `such as ${plain(example)}`,
        autocomplete: "off",
        spellcheck: "false",
      });
  input.value = isText ? plain(value) : (JSON.stringify(value) ?? "");
  input.addEventListener("input", () => {
    const bad = !isText && input.value !== "" && parse(input.value) === undefined;
    input.setCustomValidity(bad ? `Write ${name} as JSON, of type ${types.join(" or ")}.` : "");
  });
  const title = h("span", {}, name, " ", h("small", {}, `${types.join(" or ")}${required ? "" : ", optional"}`));
  return {
    name,
    isText,
    input,
    label: h("label", "field", title, input, schema.description && h("small", {}, schema.description)),
  };
}

/**
 * Joins what was typed as it is, so that a long number keeps its digits.
 * @param {Control[]} controls
 */
function write(controls) {
  const members = controls
    .filter(({ input }) => input.value !== "")
    .map(({ name, isText, input }) => `${JSON.stringify(name)}:${isText ? JSON.stringify(input.value) : input.value}`);
  return `{${members.join(",")}}`;
}
