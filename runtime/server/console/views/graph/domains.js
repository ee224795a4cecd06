/** @file The domains as a ring, each as large as its nodes, with the links between them. */

import { h, svg } from "../../dom.js";
import { clip, count, number } from "../../format.js";
import { card } from "../../parts.js";
import { there } from "../../route.js";

/** Stands in the URL for the nodes that have no domain. No domain's name is blank. */
export const noDomain = " ";

/** @param {string} name */
export const domainName = (name) => (name.trim() ? name : "No domain");

export const maxDomains = 10;
const palette = Array.from({ length: maxDomains }, (_, i) => i + 1);

/**
 * A domain keeps its colour while the slider moves.
 * @type {Map<string, number | undefined>}
 */
const colours = new Map();

/**
 * Only the domains on the ring have a colour.
 * @param {string} [domain]
 */
export const domainColour = (domain = "") => (colours.has(domain) ? `var(--c${colours.get(domain)})` : "var(--faint)");

/** @param {string[]} names At most as many as the palette has colours. */
function shareColours(names) {
  for (const name of colours.keys()) if (!names.includes(name)) colours.delete(name);
  const free = palette.filter((colour) => ![...colours.values()].includes(colour));
  for (const name of names) if (name && !colours.has(name)) colours.set(name, free.shift());
}

const ringRadius = 76;

/**
 * @param {Answer<Domains>} answer
 * @param {import("../../route.js").Route} now
 */
export function domainMap({ result }, now) {
  shareColours(result.domains.map(({ name }) => name));
  if (result.domains.length === 0) return undefined;
  const rows = result.domains.map(({ name, nodes }) =>
    h(
      "a",
      {
        href: there("graph", { domain: name || noDomain }),
        "aria-current": (name || noDomain) === now.domain && "true",
        "data-key": `domain ${name}`,
        "--colour": domainColour(name),
      },
      h("span", {}, clip(domainName(name), 60)),
      h("span", "muted", number(nodes)),
    ),
  );
  const shown = result.count > rows.length && `the largest ${rows.length} of ${number(result.count)}`;
  return card(
    "Domains",
    shown,
    h("small", {}, "The subjects that nodes are filed under, and the edges from one to another."),
    rows.length > 1 && ring(result),
    h("nav", { class: "domains", "aria-label": "Domains" }, rows),
  );
}

/** @param {Domains} map */
function ring({ domains, links }) {
  const most = Math.max(...domains.map(({ nodes }) => nodes));
  const busiest = Math.max(...links.map(({ edges }) => edges));
  /** @param {string} domain */
  const place = (domain) => {
    const angle = (2 * Math.PI * domains.findIndex(({ name }) => name === domain)) / domains.length;
    return { x: ringRadius * Math.sin(angle), y: -ringRadius * Math.cos(angle) };
  };
  const chords = links.map(({ from, to, edges }) => {
    const [a, b] = [place(from), place(to)];
    // Each direction bows to its own side, so that neither hides the other.
    const bend = `${(a.x + b.x) / 4 + (b.y - a.y) / 10} ${(a.y + b.y) / 4 - (b.x - a.x) / 10}`;
    const attributes = {
      d: `M${a.x} ${a.y}Q${bend} ${b.x} ${b.y}`,
      "stroke-width": 0.75 + (20 / domains.length) * (edges / busiest),
      "--colour": domainColour(from),
    };
    return svg("path", attributes, svg("title", {}, `${domainName(from)} → ${domainName(to)}: ${count(edges, "edge")}`));
  });
  const discs = domains.map(({ name, nodes }) => {
    const { x, y } = place(name);
    const attributes = { cx: x, cy: y, r: 5 + 14 * Math.sqrt(nodes / most), "--colour": domainColour(name) };
    return svg(
      "a",
      { href: there("graph", { domain: name || noDomain }), tabindex: -1 },
      svg("circle", attributes, svg("title", {}, `${domainName(name)}: ${count(nodes, "node")}`)),
    );
  });
  const label = `${count(domains.length, "domain")}, with ${count(links.length, "link")} between them`;
  return svg("svg", { class: "ring", viewBox: "-120 -100 240 200", role: "img", "aria-label": label }, chords, discs);
}
