/** @file Short labels for nodes. Names that begin alike are cut where they agree, and shown where they differ. */

const headLength = 11;
const pieceLength = 14;
/** How far a piece goes back from the first difference, to start with a whole word. */
const maxLead = 8;

/** @typedef {{id: string, letters: string[]}} Name */

/**
 * Gives each node a label of about so many letters, which no other of these nodes has.
 * @param {GraphNode[]} nodes
 * @param {number} length
 * @returns {Map<string, string>} By entity id.
 */
export function labelsOf(nodes, length) {
  /** @param {Name} name */
  const cut = ({ letters }) => (letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : letters.join(""));
  const head = Math.max(headLength, length - pieceLength - 1);
  return new Map(
    byPiece(fullNames(nodes), 0, head).flatMap(([shown, alike]) =>
      new Set(alike.map(cut)).size === alike.length ? alike.map((name) => [name.id, cut(name)]) : tellApart(alike, shown, head),
    ),
  );
}

/**
 * Nodes that have one name are known by their ids too.
 * @param {GraphNode[]} nodes
 * @returns {Name[]}
 */
function fullNames(nodes) {
  const distinct = new Map(nodes.map((node) => [node.entity_id, node])).values();
  return [...Map.groupBy(distinct, ({ name }) => name.trim().replace(/\s+/g, " "))].flatMap(([name, namesakes]) =>
    namesakes.map(({ entity_id: id }) => ({
      id,
      letters: [...(namesakes.length > 1 ? `${name} (${id.replace(/^node:/, "")})` : name)],
    })),
  );
}

/**
 * @param {Name[]} names
 * @param {number} from
 * @param {number} to
 */
const byPiece = (names, from, to) => [...Map.groupBy(names, ({ letters }) => letters.slice(from, to).join(""))];

/**
 * Adds the pieces in which some names differ to the label that they share.
 * @param {Name[]} names
 * @param {string} shown
 * @param {number} end How far into the names that label reaches.
 * @returns {[string, string][]}
 */
function tellApart(names, shown, end) {
  const longest = names.reduce((a, b) => (b.letters.length > a.letters.length ? b : a)).letters;
  const differs = longest.findIndex((letter, i) => i >= end && names.some(({ letters }) => letters[i] !== letter));
  if (differs < 0) return names.map(({ id }) => [id, shown + (longest.length > end + 1 ? "…" : (longest[end] ?? ""))]);
  const lead = longest.slice(Math.max(end, differs - maxLead), differs);
  const start = differs - lead.length <= end ? end : differs - lead.length + lead.findIndex(isBreak) + 1;
  return byPiece(names, start, start + pieceLength).flatMap(([piece, alike]) =>
    tellApart(alike, `${shown}${start > end ? "…" : ""}${piece}`, start + pieceLength),
  );
}

/** @param {string} letter */
const isBreak = (letter) => !/[\p{L}\p{N}]/u.test(letter);
