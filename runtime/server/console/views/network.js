/** @file Draws nodes and edges. Zooming spreads them out at the same size, which makes room for more names. */

import { fill, h, icon, svg } from "../dom.js";
import { clip, words } from "../format.js";
import { here } from "../route.js";
import { domainColour } from "./domains.js";
import { layOut } from "./layout.js";

/** @import {Point} from "./layout.js" */
/** @typedef {Point & {node: GraphNode, radius: number}} Spot */

const margin = { x: 60, y: 40 };
const letterWidth = 6.4;
const lineHeight = 14;
const maxZoom = 8;
const alwaysNamed = 8;
/** A shorter edge has no room for its relation, until the picture is zoomed. */
const minNamedEdge = 100;

export class Network {
  /** @type {Overview | undefined} */
  #part;
  /** @type {Map<string, Point>} */
  #places = new Map();
  /** @type {string | undefined} */
  #chosen;
  #camera = { x: 0, y: 0, zoom: 1 };
  #picture = svg("svg", { role: "group", "aria-label": "Nodes and edges", pointermove: (event) => this.#drag(event) });

  element = h(
    "div",
    "network",
    this.#picture,
    h(
      "div",
      "zoom",
      this.#zoomer("Zoom in", "M10 5v10M5 10h10", 1.5),
      this.#zoomer("Zoom out", "M5 10h10", 1 / 1.5),
      this.#zoomer("Fit", "M4 8V4h4M16 8V4h-4M4 12v4h4M16 12v4h-4", 0),
    ),
  );

  constructor() {
    new ResizeObserver(() => this.#paint()).observe(this.element);
  }

  /**
   * @param {Overview | undefined} part
   * @param {string | undefined} chosen
   */
  draw(part, chosen) {
    if (part && JSON.stringify(part) !== JSON.stringify(this.#part)) this.#places = layOut(part, this.#places);
    this.#part = part;
    this.#chosen = chosen;
    this.element.hidden = !part?.nodes.length;
    this.#paint();
  }

  /**
   * @param {string} label
   * @param {string} path
   * @param {number} factor
   */
  #zoomer(label, path, factor) {
    const click = () => {
      const { x, y, zoom } = this.#camera;
      const next = Math.min(maxZoom, Math.max(1, zoom * factor));
      const keep = next === 1 ? 0 : next / zoom;
      this.#camera = { x: x * keep, y: y * keep, zoom: next };
      this.#paint();
    };
    return h("button", { type: "button", "aria-label": label, title: label, click }, icon(path));
  }

  /** @param {Event} event */
  #drag(event) {
    if (!(event instanceof PointerEvent) || event.buttons !== 1 || event.target !== this.#picture) return;
    this.#picture.setPointerCapture(event.pointerId);
    this.#camera.x += event.movementX;
    this.#camera.y += event.movementY;
    this.#picture.firstElementChild?.setAttribute("transform", this.#transform());
  }

  #transform = () =>
    `translate(${this.#camera.x + this.element.clientWidth / 2} ${this.#camera.y + this.element.clientHeight / 2})`;

  /** @param {GraphNode[]} nodes */
  #spots(nodes) {
    const most = Math.max(4, ...nodes.map(({ degree }) => degree));
    /**
     * @param {"x" | "y"} axis
     * @param {number} room
     */
    const fit = (axis, room) => {
      const values = [...this.#places.values()].map((place) => place[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const scale = Math.min(2.2, (room - 2 * margin[axis]) / (high - low || 1)) * this.#camera.zoom;
      return (/** @type {string} */ id) => ((this.#places.get(id)?.[axis] ?? 0) - (low + high) / 2) * scale;
    };
    const [x, y] = [fit("x", this.element.clientWidth), fit("y", this.element.clientHeight)];
    return new Map(
      nodes.map((node) => [
        node.entity_id,
        { node, x: x(node.entity_id), y: y(node.entity_id), radius: 4 + 9 * Math.sqrt(node.degree / most) },
      ]),
    );
  }

  #paint() {
    const { nodes = [], edges = [] } = this.#part ?? {};
    const spots = this.#spots(nodes);
    const chosen = this.#chosen !== undefined && spots.has(this.#chosen) ? this.#chosen : undefined;
    const touches = (/** @type {GraphEdge} */ edge) => edge.source === chosen || edge.target === chosen;
    const near = new Set([chosen, ...edges.filter(touches).flatMap(({ source, target }) => [source, target])]);
    const lines = edges.map((edge) =>
      arrow(spots.get(edge.source), spots.get(edge.target), edge.relation, touches(edge), near.size <= 12),
    );
    const rank = (/** @type {Spot} */ { node }) => Number(near.has(node.entity_id)) * 1e9 + node.degree;
    const ordered = [...spots.values()].sort((a, b) => rank(b) - rank(a));
    const named = roomForNames(ordered);
    const marks = ordered.map((spot) =>
      mark(spot, named.has(spot), spot.node.entity_id === chosen, near.has(spot.node.entity_id)),
    );
    fill(this.#picture, svg("g", { transform: this.#transform(), class: chosen && "focused" }, lines, marks));
  }
}

/** @param {Spot} spot */
const nameOf = ({ node }) => clip(node.name, 26);

/**
 * Picks the spots whose names cover no earlier name, and no node unless they are among the first few.
 * @param {Spot[]} spots
 */
function roomForNames(spots) {
  const discs = spots.map(({ x, y, radius }) => ({ x, y, width: radius, height: radius }));
  /** @type {typeof discs} */
  const taken = [];
  const named = new Set();
  for (const [i, spot] of spots.entries()) {
    if (i === alwaysNamed) taken.push(...discs);
    const box = { x: spot.x, y: spot.y + spot.radius + 9, width: nameOf(spot).length * letterWidth, height: lineHeight };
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
 * @param {boolean} named
 * @param {boolean} chosen
 * @param {boolean} near
 */
function mark(spot, named, chosen, near) {
  const { node, x, y, radius } = spot;
  const attributes = {
    class: ["node", named && "named", near && "near"].filter(Boolean).join(" "),
    href: here({ node: chosen ? undefined : node.entity_id }),
    "aria-current": chosen && "true",
    "aria-label": node.name,
    "data-key": node.entity_id,
    "--colour": domainColour(node.domain),
  };
  return svg("a", attributes, svg("circle", { cx: x, cy: y, r: radius }), svg("text", { x, y: y + radius + 13 }, nameOf(spot)));
}

/**
 * @param {Spot | undefined} from
 * @param {Spot | undefined} to
 * @param {string} relation
 * @param {boolean} near
 * @param {boolean} roomy There are few enough near edges to name each.
 */
function arrow(from, to, relation, near, roomy) {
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
