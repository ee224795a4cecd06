/** @file Draws nodes and edges. Zooming spreads them out at the same size, which makes room for more names. */

import { h, icon, refresh, svg } from "../../dom.js";
import { Camera, within } from "./camera.js";
import { labelsOf } from "./labels.js";
import { layOut } from "./layout.js";
import { arrow, mark, roomForNames, widthOf } from "./marks.js";

/** @import {Point} from "./layout.js" */
/** @import {Spot} from "./marks.js" */

const margin = 36;
const labelLength = 26;
const steps = new Map(Object.entries({ ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }));

/** All that it keeps of the graph is replaced by each `draw`. */
export class Network {
  #subject = "";
  /** @type {Overview | undefined} */
  #part;
  /** @type {Map<string, Point>} */
  #places = new Map();
  /** @type {Map<string, string>} */
  #labels = new Map();
  /** @type {string | undefined} */
  #chosen;
  /** Which of the nodes the keyboard is at. */
  #stop = 0;
  #scene = svg("g");
  #picture = svg("svg", { role: "group", "aria-label": "Nodes and edges" }, this.#scene);
  #camera = new Camera(this.#picture, (zoomed) => (zoomed ? this.#paint() : this.#aim()));

  element = h(
    "div",
    "network",
    this.#picture,
    h(
      "footer",
      {},
      h("small", {}, "Choose a node to list its neighbours. Zoom in for more names."),
      this.#zoomer("Zoom in", "M10 5v10M5 10h10", 1.5),
      this.#zoomer("Zoom out", "M5 10h10", 1 / 1.5),
      this.#zoomer("Fit", "M4 8V4h4M16 8V4h-4M4 12v4h4M16 12v4h-4", 0),
    ),
  );

  constructor() {
    new ResizeObserver(() => this.#camera.zoomBy(1)).observe(this.element);
    this.#picture.addEventListener("keydown", (event) => this.#step(event));
    // After Tab too, the node that has the focus is in the frame.
    this.#picture.addEventListener("keyup", () => this.#showStop());
  }

  /**
   * @param {string} subject What was asked for. A new one is laid out afresh and shown whole, and the same keeps its zoom.
   * @param {Overview | undefined} part
   * @param {string | undefined} chosen
   */
  draw(subject, part, chosen) {
    const isNew = subject !== this.#subject;
    const changed = isNew || JSON.stringify(part) !== JSON.stringify(this.#part);
    if (changed) {
      this.#places = part ? layOut(part, isNew ? new Map() : this.#places) : new Map();
      this.#labels = labelsOf(part?.nodes ?? [], labelLength);
    }
    this.#subject = subject;
    this.#part = part;
    this.#chosen = chosen;
    this.element.hidden = !part?.nodes.length;
    if (isNew || this.#stop >= this.#places.size) this.#stop = 0;
    if (isNew || (changed && !this.#spots().some(this.#camera.sees))) this.#camera.reset();
    this.#paint();
  }

  /**
   * @param {string} label
   * @param {string} path
   * @param {number} factor
   */
  #zoomer(label, path, factor) {
    return h(
      "button",
      { type: "button", "aria-label": label, title: label, click: () => this.#camera.zoomBy(factor) },
      icon(path),
    );
  }

  /**
   * The arrow keys go from node to node.
   * @param {KeyboardEvent} event
   */
  #step(event) {
    const step = steps.get(event.key);
    if (!step || event.altKey) return;
    event.preventDefault();
    this.#stop = (this.#stop + step + this.#places.size) % this.#places.size;
    this.#paint();
    /** @type {SVGElement | null} */ (this.#scene.querySelector('[tabindex="0"]'))?.focus({ preventScroll: true });
    this.#showStop();
  }

  #showStop() {
    const spot = this.#spots()[this.#stop];
    if (spot) this.#camera.show(spot);
  }

  /** @returns {Spot[]} */
  #spots() {
    const nodes = this.#part?.nodes ?? [];
    const most = Math.max(4, ...nodes.map(({ degree }) => degree));
    const { zoom } = this.#camera;
    const { clientWidth: width, clientHeight: height } = this.#picture;
    /**
     * @param {"x" | "y"} axis
     * @param {number} room
     */
    const fit = (axis, room) => {
      const values = [...this.#places.values()].map((place) => place[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const scale = Math.min(2.2, (room - 2 * margin) / (high - low || 1)) * zoom;
      return (/** @type {string} */ id) => ((this.#places.get(id)?.[axis] ?? 0) - (low + high) / 2) * scale;
    };
    const [across, down] = [fit("x", width), fit("y", height)];
    return nodes.map((node) => {
      const [x, y, label] = [across(node.entity_id), down(node.entity_id), this.#labels.get(node.entity_id) ?? ""];
      const labelX = within(x, Math.max(0, (width * zoom - widthOf(label)) / 2 - 8));
      return { node, x, y, label, labelX, radius: 4 + 9 * Math.sqrt(node.degree / most) };
    });
  }

  #aim() {
    this.#scene.setAttribute("transform", this.#camera.transform);
    this.#picture.classList.toggle("zoomed", this.#camera.zoom > 1);
  }

  #paint() {
    const spots = this.#spots();
    const byID = new Map(spots.map((spot) => [spot.node.entity_id, spot]));
    const edges = this.#part?.edges ?? [];
    const chosen = byID.get(this.#chosen ?? "")?.node.entity_id;
    const touches = (/** @type {GraphEdge} */ edge) => edge.source === chosen || edge.target === chosen;
    const near = new Set([chosen, ...edges.filter(touches).flatMap(({ source, target }) => [source, target])]);
    const lines = edges.map((edge) =>
      arrow(byID.get(edge.source), byID.get(edge.target), edge.relation, touches(edge), near.size <= 12),
    );
    const rank = (/** @type {Spot} */ { node: { entity_id: id, degree } }) =>
      (Number(id === chosen) + Number(near.has(id))) * 1e9 + degree;
    const named = roomForNames(spots.toSorted((a, b) => rank(b) - rank(a)));
    // The named ones are painted last, so that no other dot covers a name.
    const layered = [...spots.filter((spot) => !named.has(spot)), ...[...named].reverse()];
    const marks = layered.map((spot) => {
      const id = spot.node.entity_id;
      return mark(spot, { named: named.has(spot), chosen: id === chosen, near: near.has(id), stop: spot === spots[this.#stop] });
    });
    this.#scene.classList.toggle("focused", chosen !== undefined);
    refresh(this.#scene, [...lines, ...marks]);
    this.#aim();
  }
}
