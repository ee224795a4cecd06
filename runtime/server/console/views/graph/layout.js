/** @file Places a few hundred nodes by forces. It has no randomness, so a link always opens on the same picture. */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {dx: number, dy: number, home: Point}} Body */

const spacing = 60;
const rounds = 200;
const goldenAngle = Math.PI * (3 - Math.sqrt(5));

/**
 * @param {Overview} part
 * @param {Map<string, Point>} before Where nodes were, so that a step in time moves them little.
 * @returns {Map<string, Point>}
 */
export function layOut({ nodes, edges }, before) {
  const domains = [...new Set(nodes.map(({ domain }) => domain))].sort();
  const reach = domains.length > 1 ? spacing * Math.sqrt(nodes.length) * 0.45 : 0;
  /** @type {Map<string, Body>} */
  const bodies = new Map();
  nodes.forEach((node, i) => {
    const home = polar(reach, (2 * Math.PI * domains.indexOf(node.domain)) / domains.length);
    const offset = polar(10 * Math.sqrt(i + 1), i * goldenAngle);
    const { x, y } = before.get(node.entity_id) ?? { x: home.x + offset.x, y: home.y + offset.y };
    bodies.set(node.entity_id, { x, y, dx: 0, dy: 0, home });
  });
  const springs = edges.flatMap(({ source, target }) => {
    const [a, b] = [bodies.get(source), bodies.get(target)];
    return a && b && a !== b ? [{ a, b }] : [];
  });
  const mostlyKnown = nodes.filter(({ entity_id }) => before.has(entity_id)).length > 0.7 * nodes.length;
  const all = [...bodies.values()];
  for (let round = rounds; round > 0; round--) {
    repel(all);
    pull(springs, Math.min(1, nodes.length / springs.length));
    advance(all, ((mostlyKnown ? 3 : 30) * round) / rounds);
  }
  return bodies;
}

/**
 * @param {number} radius
 * @param {number} angle
 */
const polar = (radius, angle) => ({ x: radius * Math.cos(angle), y: radius * Math.sin(angle) });

/** @param {Body[]} bodies */
function repel(bodies) {
  for (const a of bodies) {
    for (const b of bodies) {
      const x = a.x - b.x;
      const y = a.y - b.y;
      const squared = x * x + y * y + 1;
      // It fades with distance, so that loose nodes are not driven to the rim.
      const force = (spacing * spacing) / squared / (1 + squared / (9 * spacing * spacing));
      a.dx += x * force;
      a.dy += y * force;
    }
  }
}

/**
 * @param {{a: Body, b: Body}[]} springs
 * @param {number} strength Less in a dense graph, which would fall into a knot.
 */
function pull(springs, strength) {
  for (const { a, b } of springs) {
    const sameDomain = a.home.x === b.home.x && a.home.y === b.home.y;
    const force = strength * (sameDomain ? 1.4 : 0.3);
    const [x, y] = [(b.x - a.x) * force, (b.y - a.y) * force];
    a.dx += x;
    a.dy += y;
    b.dx -= x;
    b.dy -= y;
  }
}

/**
 * Draws each body towards its domain's home, and moves it at most a stride.
 * @param {Body[]} bodies
 * @param {number} stride
 */
function advance(bodies, stride) {
  for (const body of bodies) {
    const x = body.dx + (body.home.x - body.x) * 0.6;
    const y = body.dy + (body.home.y - body.y) * 0.6;
    const share = Math.min(0.1, stride / (Math.hypot(x, y) || 1));
    body.x += x * share;
    body.y += y * share;
    body.dx = body.dy = 0;
  }
}
