/** @file Calls to the public API, for the tenant, the user and the moment that the URL names. */

import { route } from "./route.js";
import { token } from "./token.js";

/** A call that failed. Its status is 0 if no answer came. */
export class Problem extends Error {
  /** The refusal is that of memrt console, which takes none of the store's tokens. */
  relayed = false;

  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/**
 * For `catch`: makes one kind of refusal a result, and lets every other failure pass.
 * @param {number} status
 * @returns {(error: unknown) => Problem}
 */
export const refusal = (status) => (error) => {
  if (error instanceof Problem && error.status === status) return error;
  throw error;
};

/** A number that JavaScript would write otherwise than it was stored, such as 1.10. As JSON it keeps its digits. */
class Digits extends Number {
  /** @param {string} source */
  constructor(source) {
    super(source);
    this.toJSON = () => JSON.rawJSON(source);
  }
}

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
const exact = (_key, value, { source = "" } = {}) =>
  typeof value === "number" && source !== String(value) ? new Digits(source) : value;

/**
 * Reads JSON that a person typed, or gives undefined.
 * @param {string} text
 */
export function parse(text) {
  try {
    return JSON.parse(text, exact);
  } catch {
    return undefined;
  }
}

/** @typedef {Record<string, string | string[] | number | boolean | undefined>} Query */

/**
 * @param {string} path
 * @param {Query} query
 * @param {{method?: string, body?: string, signal?: AbortSignal, user?: string, patienceMs?: number}} [options] An empty user
 *   means the tenant itself. A call that outlasts its patience has had no answer.
 */
export async function request(path, query, options = {}) {
  const { body, method = body ? "POST" : "GET", signal, user = route().user, patienceMs } = options;
  const ended = AbortSignal.any([signal ?? [], patienceMs ? AbortSignal.timeout(patienceMs) : []].flat());
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value !== undefined && value !== "") search.append(name, String(value));
  }
  // The fuller answer to a read of events would count all that match.
  const headers = new Headers({ Prefer: "return=minimal" });
  // A damaged link may hold a token that no header can. It is then refused like any other wrong one.
  const secret = token()?.replace(/[^!-~]/g, "?");
  if (secret) headers.set("Authorization", `Bearer ${secret}`);
  if (user) headers.set("Memrt-User", encodeURIComponent(user));
  let response;
  let text;
  try {
    response = await fetch(`api/v1/${path}?${search}`, { method, headers, body, signal: ended });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new Problem(0, "memrt does not answer.");
  }
  signal?.throwIfAborted();
  if (response.ok) return JSON.parse(text, exact);
  const told = response.headers.get("Content-Type")?.includes("problem+json");
  const problem = new Problem(response.status, told ? JSON.parse(text).detail : `The server answered ${response.status}.`);
  problem.relayed = response.headers.has("Memrt-Relay");
  throw problem;
}

/**
 * Writes any name as one segment of a path.
 * @param {string} name
 */
export const segment = (name) => encodeURIComponent(`=${name}`);

/**
 * Reads something that has no past.
 * @param {string} path
 * @param {AbortSignal} signal
 */
export const get = (path, signal) => request(path, { tenant_id: route().tenant }, { signal });

/**
 * @param {Query} filters
 * @param {AbortSignal} [signal]
 * @returns {Promise<EventsPage>}
 */
export const events = (filters, signal) =>
  request("events/query", { tenant_id: route().tenant, as_of: route().at, ...filters }, { signal });

/**
 * Calls recall, why or why-not.
 * @param {string} path
 * @param {Json} body
 * @param {AbortSignal} signal
 */
export const post = (path, body, signal) =>
  request(path, { tenant_id: route().tenant }, { signal, body: JSON.stringify({ ...body, as_of: route().at }) });

/**
 * Asks a plugin. An answer that is unavailable is a failure, so that it cannot be drawn as empty.
 * @param {string} plugin
 * @param {string} query
 * @param {Json | string} args A string is JSON already.
 * @param {AbortSignal} signal
 */
export async function ask(plugin, query, args, signal) {
  const path = `projections/${segment(plugin)}/${segment(query)}`;
  const body = typeof args === "string" ? args : JSON.stringify(args);
  const answer = await request(path, { tenant_id: route().tenant, as_of: route().at }, { signal, body });
  if (answer.status === "unavailable") throw new Problem(503, `${plugin} is unavailable: ${answer.reason}`);
  return answer;
}
