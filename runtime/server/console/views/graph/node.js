/** @file The chosen node: its properties, and all of its neighbours, a page at a time. */

import { ask, Problem, refusal } from "../../api.js";
import { h } from "../../dom.js";
import { clip, count, plain, words } from "../../format.js";
import { pager, pageStart } from "../../pager.js";
import { filters, link, load, properties, reveal } from "../../parts.js";
import { here, there } from "../../route.js";
import { domainColour } from "./domains.js";
import { labelsOf } from "./labels.js";

/** @import {Route} from "../../route.js" */

const pageEdges = 20;
const maxProperties = 30;
const labelLength = 64;

/**
 * Links to the same picture with another node chosen, or none.
 * @param {string | undefined} node
 */
export const choosing = (node) => here({ node, among: undefined, page: undefined });

export function nodeCard() {
  const about = h("div", "stack");
  const form = filters("Find", [{ name: "among", label: "Find a neighbour", type: "search", placeholder: "Name or relation" }], {
    page: undefined,
  });
  const list = h("div", "neighbours");
  const element = h(
    "section",
    { class: "card chosen", hidden: true, tabindex: -1, "aria-label": "The chosen node" },
    about,
    form.element,
    list,
  );
  return {
    element,
    /**
     * @param {Route} now
     * @param {AbortSignal} signal
     * @param {Promise<unknown>} coloured Settles once the domains have their colours.
     */
    async draw(now, signal, coloured) {
      form.show(now);
      const id = now.node ?? now.around;
      let exists = false;
      await load(about, async () => {
        if (!id) return undefined;
        /** @type {Answer<NodeInFull> | Problem} */
        const answer = await ask("role:links", "node", { id }, signal).catch(refusal(400));
        if (answer instanceof Problem) return absence(id, now);
        exists = true;
        return description(answer.result, now);
      });
      let total = 0;
      await load(list, async () => {
        if (!id || !exists) return undefined;
        const [page] = await Promise.all([edgePage(id, now, signal), coloured]);
        total = page.count;
        return neighbours(page, now);
      });
      form.element.hidden = !exists || (total <= pageEdges && !now.among);
      element.hidden = !id;
    },
    /** Brings it into view, with the keyboard's focus if the link that had that is gone. */
    reveal() {
      reveal(about);
      if (document.activeElement === document.body) element.focus({ preventScroll: true });
    },
  };
}

/**
 * @param {string} id
 * @param {Route} now
 * @param {AbortSignal} signal
 */
async function edgePage(id, now, signal) {
  /** @type {(skip: number) => Promise<NodeEdges>} */
  const from = async (skip) =>
    (await ask("role:links", "edges", { id, match: now.among, skip, limit: pageEdges }, signal)).result;
  const page = await from(pageStart(now, pageEdges));
  return page.count > 0 && page.edges.length === 0 ? from(pageStart(now, pageEdges, page.count)) : page;
}

/**
 * @param {string} title
 * @param {Route} now
 */
const header = (title, { node, around }) =>
  h("header", {}, h("h2", {}, title), node && node !== around && h("span", "muted", link(choosing(undefined), "Close")));

/**
 * The slider may stand before the node was made, or after it was deleted. Or it was forgotten.
 * @param {string} id
 * @param {Route} now
 */
const absence = (id, now) => [
  header("No such node", now),
  h("p", "muted", "The graph does not have it at this moment."),
  link(there("entity", { entity: id }), "History"),
];

/**
 * @param {NodeInFull} node
 * @param {Route} now
 */
function description({ entity_id: id, name, node_type: type, degree, properties: values }, now) {
  const rows = Object.entries(values);
  const rest = rows.length - maxProperties;
  return [
    header(clip(name, 80), now),
    h("p", "muted", `${type} · ${count(degree, "edge")} · `, h("code", {}, id)),
    properties(rows.slice(0, maxProperties).map(([key, value]) => [key, clip(plain(value), 300)])),
    rest > 0 && h("p", "muted", `Its history has ${count(rest, "more property", "more properties")}.`),
    h(
      "p",
      "links",
      id !== now.around && link(drawingAround(id, now), "Draw around it"),
      link(there("entity", { entity: id }), "History"),
    ),
  ];
}

/**
 * @param {string} id
 * @param {Route} now
 */
const drawingAround = (id, { nodes }) => there("graph", { around: id, node: id, nodes });

/**
 * @param {NodeEdges} page
 * @param {Route} now
 */
function neighbours({ edges, count: total }, now) {
  if (total === 0) return h("p", "muted", now.among ? "No neighbour fits." : "It has no neighbours.");
  const labels = labelsOf(
    edges.map(({ neighbor }) => neighbor),
    labelLength,
  );
  /** @param {EdgeAtNode} edge */
  const row = ({ entity_id: key, relation, direction, neighbor: { entity_id: id, name, domain } }) => {
    const attributes = {
      href: drawingAround(id, now),
      title: name,
      "data-key": `${direction} ${key}`,
      "--colour": domainColour(domain),
    };
    const verb = clip(words(relation), 40);
    const tie = h("small", {}, direction === "outgoing" ? `${verb}\u00a0→` : `←\u00a0${verb}`);
    return h("li", {}, h("a", attributes, tie, h("span", {}, labels.get(id))));
  };
  return [
    pager(pageStart(now, pageEdges, total), pageEdges, total),
    ...[...Map.groupBy(edges, ({ direction }) => direction)].flatMap(([direction, group]) => [
      h("h3", {}, direction === "outgoing" ? "Outgoing: from this node" : "Incoming: to this node"),
      h("ul", direction, group.map(row)),
    ]),
  ];
}
