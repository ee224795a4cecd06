/** @file The graph, a part at a time. The plugin picks the part, so the page's work does not grow with the store. */

import { ask, Problem, refusal } from "../../api.js";
import { h } from "../../dom.js";
import { clip, count, number } from "../../format.js";
import { caveat, empty, filters, link, load, page } from "../../parts.js";
import { here, there } from "../../route.js";
import { domainMap, domainName, maxDomains, noDomain } from "./domains.js";
import { Network } from "./network.js";
import { nodeCard } from "./node.js";

/** @import {Route} from "../../route.js" */

const defaultNodes = 80;
const maxNodes = 300;

/** @returns {import("../../parts.js").View} */
export function graphView() {
  const form = filters("Draw", [
    { name: "match", label: "Find", type: "search", placeholder: "Part of a node's name" },
    { name: "nodes", label: "Most nodes", type: "number", min: 1, max: maxNodes, placeholder: defaultNodes },
  ]);
  const network = new Network();
  const chosen = nodeCard();
  const caption = h("div");
  const domains = h("div");
  const side = h("div", "stack", chosen.element, domains);
  const body = h("div", "atlas", h("div", "card canvas", caption, network.element), side);
  /** @type {Route | undefined} */
  let before;
  return {
    element: page(
      "Graph",
      "Each dot is a node: a note, a file, a person. Each arrow is an edge between two.",
      form.element,
      body,
    ),
    async draw(now, signal) {
      form.show(now);
      const asked = scope(now);
      const mapped = load(domains, async () => domainMap(await ask("role:links", "domains", { limit: maxDomains }, signal), now));
      /** @type {Overview | undefined} */
      let part;
      const captioned = load(caption, async () => {
        /** @type {Answer<Overview> | Problem} */
        const answer = await ask("role:links", "overview", asked, signal).catch(now.around ? refusal(400) : undefined);
        if (answer instanceof Problem) return noCentre();
        part = answer.result;
        return [heading(part, now), caveat(answer), nothing(part, now)];
      });
      await Promise.all([mapped, captioned, chosen.draw(now, signal, mapped)]);
      signal.throwIfAborted();
      // A graph that answers nothing says why once.
      side.hidden = [caption, domains].every((box) => box.querySelector("[role=alert]"));
      network.draw(JSON.stringify([now.tenant, now.user, asked]), part, now.node);
      if (before && now.node && now.node !== before.node) chosen.reveal();
      before = now;
    },
  };
}

/** @param {Route} now */
function scope({ around, domain, match, nodes }) {
  const limit = Math.max(1, Math.min(maxNodes, Math.trunc(Number(nodes)) || defaultNodes));
  return { around, domain: domain === noDomain ? "" : domain, match, limit };
}

/**
 * @param {Overview} part
 * @param {Route} now
 */
function heading({ nodes, edges, matching, truncated }, { around, domain, match }) {
  const title = around ? `Around ${nodes[0]?.name}` : domain ? domainName(domain) : "All domains";
  const some = nodes.length < matching ? `${number(nodes.length)} of ` : "";
  const cut = truncated && nodes.length === matching ? " of more" : "";
  const wider =
    match && (around || domain)
      ? link(here({ around: undefined, domain: undefined }), "Find in the whole graph")
      : (around || domain || match) && link(there("graph"), "Show all");
  return h(
    "header",
    {},
    h("h2", {}, clip(title, 80)),
    h(
      "span",
      "muted",
      `${some}${count(matching, "node")}${some && (around ? ", the nearest" : ", around the best connected")} · ${count(edges.length, "edge")}${cut} `,
      wider,
    ),
  );
}

const noCentre = () => [
  h("header", {}, h("h2", {}, "Around one node"), h("span", "muted", link(there("graph"), "Show all"))),
  empty("No such node", "It had not been made yet, or it was deleted or forgotten."),
];

/**
 * Says why a picture has no nodes, or none but its centre.
 * @param {Overview} part
 * @param {Route} now
 */
function nothing({ matching }, { around, domain, match }) {
  if (around && match && matching === 1) return h("p", "notice", "No other node within two edges of this one fits.");
  if (matching > 0) return undefined;
  if (domain || match) return empty("No node fits", "Try fewer letters, or show all domains.");
  return empty(
    "The graph is empty",
    "Each note that you keep is a node. Agents add more, and link them.",
    'memrt remember "Deploys are frozen on Fridays" --domain ops',
  );
}
