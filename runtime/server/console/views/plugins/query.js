/** @file A form for any plugin's query, made from the schema of its arguments. */

import { ask, parse } from "../../api.js";
import { fill, h, refresh } from "../../dom.js";
import { number, plain } from "../../format.js";
import { caveat, json, link, typed } from "../../parts.js";
import { go, here } from "../../route.js";
import { Costly } from "./costly.js";

/** @typedef {{name: string, isText: boolean, read: () => string}} Control */

export function queryForm() {
  const tabs = h("nav", { class: "chips", "aria-label": "Queries" });
  const result = new Costly();
  const holder = h("div");
  const element = h("section", "card query", h("header", {}, h("h2", {}, "Ask it")), tabs, holder, result.element);
  result.element.classList.add("answer");
  element.addEventListener("submit", () => result.expire(), { capture: true });
  let built = "";

  /**
   * @param {Api["Inspection"] | undefined} plugin
   * @param {import("../../route.js").Route} now
   * @param {string} [version] As for Costly.
   */
  function draw(plugin, now, version) {
    element.hidden = !plugin;
    if (!plugin) return result.clear();
    const queries = plugin.manifest.queries ?? [];
    const query = queries.find(({ name }) => name === now.query) ?? queries[0];
    refresh(
      tabs,
      queries.map(({ name }) =>
        Object.assign(link(here({ query: name, args: undefined }), name), { ariaCurrent: String(name === query?.name) }),
      ),
    );
    // The form is kept while the slider moves, with whatever is being typed.
    const { args } = now;
    const key = JSON.stringify([plugin.name, query, args]);
    if (key !== built) fill(holder, query ? form(query, args) : h("p", "muted", "It has no queries."));
    built = key;
    if (!query || !args) return result.clear();
    result.show([key, plugin.hash, now.at], version, async (signal) => {
      /** @type {Answer<unknown>} */
      const answer = await ask(plugin.name, query.name, args, signal);
      const text = json(answer.result);
      text.dataset.key = "answer"; // A later answer keeps the focus and the scroll.
      return [h("h3", {}, `The answer at offset ${number(answer.offset)}`), caveat(answer), text];
    });
  }
  return { element, draw };
}

/**
 * @param {Api["ManifestQuery"]} query
 * @param {string} [args]
 */
function form(query, args) {
  const given = parse(args ?? "{}") ?? {};
  const { required = [], properties = {} } = /** @type {ArgumentSchema} */ (query.arguments ?? {});
  const example = /** @type {Json | undefined} */ (query.examples?.[0]);
  const fields = Object.entries(properties)
    .toSorted(([a], [b]) => Number(required.includes(b)) - Number(required.includes(a)))
    .map(([name, schema]) => field(name, schema, required.includes(name), given[name], example?.[name]));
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
 * @param {ArgumentSchema} schema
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
  if (input instanceof HTMLInputElement) input.defaultValue = input.value;
  const read = () => (input instanceof HTMLInputElement ? typed(input) : input.value);
  input.addEventListener("input", () => {
    const bad = !isText && read() !== "" && parse(read()) === undefined;
    input.setCustomValidity(bad ? `Write ${name} as JSON, of type ${types.join(" or ")}.` : "");
  });
  const title = h("span", {}, name, " ", h("small", {}, `${types.join(" or ")}${required ? "" : ", optional"}`));
  return {
    name,
    isText,
    read,
    label: h("label", "field", title, input, schema.description && h("small", {}, schema.description)),
  };
}

/**
 * Joins what was typed as it is, so that a long number keeps its digits.
 * @param {Control[]} controls
 */
function write(controls) {
  const members = controls
    .filter(({ read }) => read() !== "")
    .map(({ name, isText, read }) => `${JSON.stringify(name)}:${isText ? JSON.stringify(read()) : read()}`);
  return `{${members.join(",")}}`;
}
