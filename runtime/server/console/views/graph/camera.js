/** @file Which part of a picture is in its frame, as buttons, a mouse and fingers move it. */

/** @import {Point} from "./layout.js" */

const maxZoom = 8;
/** A press that moves by fewer pixels is a click. */
const minDrag = 4;
/** What is brought into the frame keeps this far from its border. */
const inset = 40;

/** At a zoom of 1 the picture is as large as the frame. Points count from the picture's middle. */
export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  #frame;
  #moved;

  /**
   * @param {SVGSVGElement} frame
   * @param {(zoomed: boolean) => void} moved
   */
  constructor(frame, moved) {
    this.#frame = frame;
    this.#moved = moved;
    frame.addEventListener("pointerdown", (event) => this.#pointers.set(event.pointerId, { x: event.x, y: event.y }));
    frame.addEventListener("pointermove", (event) => this.#follow(event));
    frame.addEventListener("pointerup", (event) => this.#pointers.delete(event.pointerId));
    frame.addEventListener("pointerleave", (event) => this.#pointers.delete(event.pointerId));
    frame.addEventListener("dragstart", (event) => event.preventDefault());
  }

  get transform() {
    return `translate(${this.x + this.#frame.clientWidth / 2} ${this.y + this.#frame.clientHeight / 2})`;
  }

  /** Shows the whole picture, from its next painting on. */
  reset() {
    this.x = this.y = 0;
    this.zoom = 1;
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const before = this.zoom;
    this.zoom = Math.min(maxZoom, Math.max(1, before * factor));
    this.#moveTo((this.x * this.zoom) / before, (this.y * this.zoom) / before, true);
  }

  /** @param {Point} point */
  sees = ({ x, y }) => Math.abs(x + this.x) < this.#frame.clientWidth / 2 && Math.abs(y + this.y) < this.#frame.clientHeight / 2;

  /**
   * Moves as little as brings a point into the frame.
   * @param {Point} point
   */
  show({ x, y }) {
    const [across, down] = [this.#frame.clientWidth / 2 - inset, this.#frame.clientHeight / 2 - inset];
    this.#moveTo(within(x + this.x, across) - x, within(y + this.y, down) - y);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {boolean} [zoomed]
   */
  #moveTo(x, y, zoomed = false) {
    const spare = (this.zoom - 1) / 2;
    this.x = within(x, this.#frame.clientWidth * spare);
    this.y = within(y, this.#frame.clientHeight * spare);
    this.#moved(zoomed);
  }

  /**
   * One pointer drags, and two pinch.
   * @param {PointerEvent} event
   */
  #follow({ pointerId: id, x, y }) {
    const last = this.#pointers.get(id);
    if (!last || (!this.#frame.hasPointerCapture(id) && distance(last, { x, y }) < minDrag)) return;
    this.#frame.setPointerCapture(id);
    this.#pointers.set(id, { x, y });
    const other = [...this.#pointers].find(([otherID]) => otherID !== id)?.[1];
    if (other) this.zoomBy(distance(other, { x, y }) / (distance(other, last) || 1));
    else this.#moveTo(this.x + x - last.x, this.y + y - last.y);
  }
}

/**
 * @param {number} value
 * @param {number} bound On either side of zero.
 */
export const within = (value, bound) => Math.max(-bound, Math.min(bound, value));

/**
 * @param {Point} a
 * @param {Point} b
 */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
