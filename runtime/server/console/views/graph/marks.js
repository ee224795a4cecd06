/** @file One node or edge as it is drawn, and which nodes have room for their names. */

import { svg } from "../../dom.js";
import { clip, words } from "../../format.js";
import { domainColour } from "./domains.js";
import { choosing } from "./node.js";

/** @typedef {import("./layout.js").Point & {node: GraphNode, radius: number, label: string, labelX: number}} Spot */

const letterWidth = 6.4;
const lineHeight = 14;
const alwaysNamed = 8;
/** A shorter edge has no room for its relation, until the picture is zoomed. */
const minNamedEdge = 100;

/**
 * About how many pixels a label takes. Chinese, Japanese and Korean letters take two places.
 * @param {string} label
 */
export const widthOf = (label) => label.replace(/[\u2e80-\ud7af]/g, "--").length * letterWidth;

/**
 * Picks the spots whose names cover no earlier name, and no node unless they are among the first few.
 * @param {Spot[]} spots
 */
export function roomForNames(spots) {
  const discs = spots.map(({ x, y, radius }) => ({ x, y, width: radius, height: radius }));
  /** @type {typeof discs} */
  const taken = [];
  /** @type {Set<Spot>} */
  const named = new Set();
  for (const [i, spot] of spots.entries()) {
    if (i === alwaysNamed) taken.push(...discs);
    const box = { x: spot.labelX, y: spot.y + spot.radius + 9, width: widthOf(spot.label), height: lineHeight };
    if (
      taken.some(
        (other) =>
          Math.abs(other.x - box.x) * 2 < other.width + box.width && Math.abs(other.y - box.y) * 2 < other.height + box.height,
      )
    )
      continue;
    taken.push(box);
    named.add(spot);
  }
  return named;
}

/**
 * @param {Spot} spot
 * @param {{named: boolean, chosen: boolean, near: boolean, stop: boolean}} is The Tab key stops at one node alone.
 */
export function mark({ node, x, y, radius, label, labelX }, { named, chosen, near, stop }) {
  const attributes = {
    class: ["node", named && "named", near && "near"].filter(Boolean).join(" "),
    href: choosing(chosen ? undefined : node.entity_id),
    tabindex: stop ? 0 : -1,
    "aria-current": chosen && "true",
    "aria-label": label,
    "data-key": node.entity_id,
    "--colour": domainColour(node.domain),
  };
  return svg(
    "a",
    attributes,
    svg("circle", { cx: x, cy: y, r: radius }, svg("title", {}, node.name)),
    svg("text", { x: labelX, y: y + radius + 13 }, label),
  );
}

/**
 * @param {Spot | undefined} from
 * @param {Spot | undefined} to
 * @param {string} relation
 * @param {boolean} near
 * @param {boolean} roomy There are few enough near edges to name each.
 */
export function arrow(from, to, relation, near, roomy) {
  if (!from || !to || from === to) return undefined;
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const [x, y] = [to.x - (to.radius + 2) * Math.cos(angle), to.y - (to.radius + 2) * Math.sin(angle)];
  const barb = (/** @type {number} */ turn) => `M${x} ${y}l${-5 * Math.cos(angle + turn)} ${-5 * Math.sin(angle + turn)}`;
  return svg(
    "g",
    { class: near ? "edge near" : "edge", "--colour": domainColour(from.node.domain === to.node.domain ? to.node.domain : "") },
    svg("path", { d: `M${from.x} ${from.y}L${x} ${y}${barb(0.5)}${barb(-0.5)}` }, svg("title", {}, relation)),
    near &&
      roomy &&
      Math.hypot(to.x - from.x, to.y - from.y) > minNamedEdge &&
      svg("text", { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 + 3 }, clip(words(relation), 24)),
  );
}
