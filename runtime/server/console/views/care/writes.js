/** @file Which call of the public API makes each change. Every one is safe to make twice. */

import { request, segment } from "../../api.js";
import { route } from "../../route.js";
import { caller } from "../../session.js";

/** @typedef {Api["ListedMemory"]} Memory */

const patienceMs = 20_000;
const base32 = "abcdefghijklmnopqrstuvwxyz234567";

/** The id of an event that is yet to be written, in the form of memrt's own. */
export const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(26)), (n) => base32[n % base32.length]).join("");

/** A person at the console speaks as the user, as one at a terminal does, unless the token may not. */
export const speaksAsUser = () => Boolean(caller()?.origins?.includes("user"));

const origin = () => (speaksAsUser() ? "user" : undefined);

/**
 * @param {string} path
 * @param {Json} body
 * @param {string} [method]
 */
const write = (path, body, method) =>
  request(path, { tenant_id: route().tenant }, { method, body: JSON.stringify(body), patienceMs });

/**
 * @param {Memory} memory
 * @param {boolean} pinned
 */
export const writePin = ({ id }, pinned) => write(pinned ? "pin" : "unpin", { id });

/**
 * @param {Memory} memory
 * @param {unknown} value
 * @param {string} id
 * @returns {Promise<string>} The id of the new version.
 */
export async function writeCorrection(memory, value, id) {
  if (memory.kind === "record") {
    return (await write("approve", { id, name: memory.name, text: value, expected_revision: memory.revision })).event_id;
  }
  // This route keeps a message's role and the application's metadata. It takes no id, and knows a retry by its text.
  if (route().user && memory.kind !== "fact") {
    const body = { user_id: route().user, text: value, origin: origin(), if_current: true };
    return (await write(`memories/${segment(memory.id)}`, body, "PATCH")).id;
  }
  return (await write("correct", { id, supersedes: memory.id, value, origin: origin(), if_current: true })).id;
}

/**
 * @param {Memory} memory
 * @param {string} reason
 * @param {string} id
 */
export const writeRetraction = (memory, reason, id) =>
  memory.kind === "record"
    ? write("approve", { id, name: memory.name, withdraw: true, reason, expected_revision: memory.revision })
    : write("retract", { id, supersedes: memory.id, reason, origin: origin(), if_current: true });

/**
 * Makes a new record. A name that is taken is a conflict, and never that record's next revision.
 * @param {Memory} lesson
 * @param {{name: string, kind: string, owner: string, text: string}} record
 * @param {string} id
 * @returns {Promise<Api["Record"]>}
 */
export const writeApproval = (lesson, record, id) =>
  write("approve", { id, lesson: lesson.id, project: lesson.project, expected_revision: 0, ...record });

/**
 * Erases a memory with its versions or, with none, the user. It reads the whole log, so it is given all the time it takes.
 * @param {Memory | undefined} memory
 * @param {{dry_run: true} | {expected_plan: string}} how
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api["Forgotten"]>}
 */
export function writeErasure(memory, how, signal) {
  const { tenant, user } = route();
  if (memory && !user) {
    return request(
      "forget",
      { tenant_id: tenant },
      { body: JSON.stringify({ ids: [memory.id], versions: true, ...how }), signal },
    );
  }
  const path = memory ? `memories/${segment(memory.id)}` : "memories";
  return request(path, { tenant_id: tenant, user_id: user, ...how }, { method: "DELETE", signal });
}
