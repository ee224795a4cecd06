/** @file The graph, a part at a time. The plugin picks the part, so the page's work does not grow with the store. */

import { ask, Problem } from "../api.js";
import { fill, h } from "../dom.js";
import { clip, count, number, plain } from "../format.js";
import { card, caveat, empty, filters, link, load, page, properties } from "../parts.js";
import { here, there } from "../route.js";
import { domainMap, domainName, maxDomains, noDomain } from "./domains.js";
import { Network } from "./network.js";

/** @import {Route} from "../route.js" */

const defaultNodes = 80;
const maxNodes = 300;

/** @returns {import("../parts.js").View} */
export function graphView() {
  const form = filters(
    "Draw",
    [
      { name: "match", label: "Find", type: "search", placeholder: "Part of a node's name" },
      { name: "nodes", label: "Most nodes", type: "number", min: 1, max: maxNodes, placeholder: defaultNodes },
    ],
    { around: undefined, node: undefined },
  );
  const network = new Network();
  const caption = h("div");
  const chosen = h("div");
  const domains = h("div");
  const body = h("div", "atlas", h("div", "card canvas", caption, network.element), h("div", "stack", chosen, domains));
  return {
    element: page("Graph", "What is known, how it is linked, and where the domains meet.", form.element, body),
    async draw(now, signal) {
      form.show(now);

      const mapped = load(domains, async () => domainMap(await ask("role:links", "domains", { limit: maxDomains }, signal), now));
      /** @type {Overview | undefined} */
      let part;
      const captioned = load(caption, async () => {
        /** @type {Answer<Overview>} */
        const answer = await ask("role:links", "overview", scope(now), signal);
        part = answer.result;
        return [heading(part, now), caveat(answer), part.nodes.length === 0 && nothing(now)];
      });
      await Promise.all([mapped, captioned, now.node ? load(chosen, () => nodeCard(String(now.node), signal)) : fill(chosen)]);
      signal.throwIfAborted();
      network.draw(part, now.node);
    },
  };
}

/** @param {Route} now */
function scope({ around, domain, match, nodes }) {
  const limit = Math.min(maxNodes, Number(nodes ?? defaultNodes));
  return around ? { around, limit } : { domain: domain === noDomain ? "" : domain, match, limit };
}

/**
 * @param {Overview} part
 * @param {Route} now
 */
function heading({ nodes, edges, matching, truncated }, { around, domain, match }) {
  const title = around ? `Around ${nodes[0]?.name}` : domain ? domainName(domain) : "All domains";
  const some = nodes.length < matching ? `${number(nodes.length)} of ` : "";
  const whole = (around || domain || match) && link(there("graph"), "Show all");
  const cut = truncated && nodes.length === matching ? " of more" : "";
  return h(
    "header",
    {},
    h("h2", {}, title),
    h(
      "span",
      "muted",
      `${some}${count(matching, "node")}${some && (around ? ", the nearest" : ", around the best connected")} · ${count(edges.length, "edge")}${cut} `,
      whole,
    ),
  );
}

/** @param {Route} now */
const nothing = ({ domain, match }) =>
  domain || match
    ? empty("No node fits", "Try fewer letters, or show all domains.")
    : empty(
        "The graph is empty",
        "A note is a node, and prime.edge.created links two.",
        'memrt remember "Deploys are frozen on Fridays" --domain ops',
      );

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
async function nodeCard(id, signal) {
  const close = link(here({ node: undefined }), "Close");
  try {
    /** @type {Answer<{id: string, node_type: string, degree: number, properties: Json}>} */
    const { result: node } = await ask("role:links", "node", { id }, signal);
    const rows = Object.entries(node.properties).slice(0, 30);
    return card(
      node.id,
      close,
      h("p", "muted", `${node.node_type} · ${count(node.degree, "edge")}`),
      properties(rows.map(([name, value]) => [name, clip(plain(value), 300)])),
      h(
        "p",
        "links",
        link(there("graph", { around: id, node: id }), "Draw around it"),
        link(there("entity", { entity: id }), "History"),
      ),
    );
  } catch (error) {
    // The slider may stand before the node was made, or after it was deleted.
    if (!(error instanceof Problem) || error.status !== 400) throw error;
    return card(
      id,
      close,
      h("p", "muted", "There is no such node at this moment."),
      link(there("entity", { entity: id }), "History"),
    );
  }
}
