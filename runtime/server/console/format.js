/** @file Numbers, times and events as short text. */

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const clocks = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

/** @param {number} n */
export const number = (n) => whole.format(n);

/** @param {number} n */
export const roughly = (n) => compact.format(n);

/**
 * @param {number} n
 * @param {string} one
 * @param {string} [many]
 */
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

/** @param {number} bytes */
export const size = (bytes) => (bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`);

/** @param {string} time */
export const day = (time) => days.format(new Date(time));

/** @param {string} time */
export const clock = (time) => clocks.format(new Date(time));

/** @param {string} time */
export const moment = (time) => `${day(time)}, ${clock(time)}`;

const standings = new Map([
  ["user", "A user's statement"],
  ["tool", "A tool's result"],
  ["agent", "An agent's report"],
  ["model", "A model's extraction"],
  ["approved", "An approved record"],
]);

/** @param {string} standing Whose word a memory is. */
export const standingWords = (standing) => standings.get(standing) ?? standing;

/** @param {string} name Such as below_limit. */
export const words = (name) => name.replaceAll("_", " ");

/**
 * @param {string} text
 * @param {number} length
 */
export const clip = (text, length) => (text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text);

/** @param {unknown} value */
export const plain = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** @param {unknown} properties */
const listed = (properties) =>
  Object.entries(properties ?? {})
    .map(([name, value]) => `${name}: ${plain(value)}`)
    .join(" · ");

/** @param {unknown} entity Such as node:service:ledger. */
const bare = (entity) => plain(entity).replace(/^node:[^:]*:/, "");

/** @param {unknown} given Why something was retracted. */
export const reason = (given) => (given ? `Reason: ${plain(given)}` : "No reason was given.");

/** @param {StoredEvent} event */
function describe({ event_type: type, payload: p }) {
  if (type === "agent.message.recorded") return `${plain(p.speaker)}: ${plain(p.text)}`;
  if (type === "agent.memory.retracted") return `${plain(p.key) || "A memory"} was retracted. ${reason(p.reason)}`;
  if (type.startsWith("agent.memory.")) return `${plain(p.key)}: ${plain(p.value)}`;
  if (type === "agent.decision.recorded") return plain(p.action);
  if (type === "agent.tool.observed") return `${plain(p.tool)} ${plain(p.input)}`;
  if (type === "prime.edge.created") return `${bare(p.source)} → ${words(plain(p.relation))} → ${bare(p.target)}`;
  if (type.startsWith("prime.node.")) return listed(p.properties);
  return typeof p.text === "string" ? p.text : listed(p);
}

/** @param {StoredEvent} event */
export const summary = (event) => clip(describe(event), 280) || event.entity_id;
