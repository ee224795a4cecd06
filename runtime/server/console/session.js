/** @file Who the caller is, and what it may do. The server decides: this only spares people controls that would fail. */

import { request } from "./api.js";
import { here, route } from "./route.js";
import { token } from "./token.js";

/** @type {{secret: string | null, identity: Api["Token"]} | undefined} */
let known;

export const caller = () => known?.identity;

/** @param {"read" | "write" | "approve" | "admin"} right */
export const may = (right) => (caller()?.rights ?? []).some((held) => held === right || held === "admin");

/**
 * Learns who holds the token, and writes the tenant into the address, so that a copied link means the same to anyone.
 * @param {AbortSignal} signal
 */
export async function identify(signal) {
  const secret = token();
  if (known?.secret !== secret) {
    known = undefined;
    known = { secret, identity: await request("whoami", {}, { signal }) };
  }
  if (!route().tenant) history.replaceState(null, "", here({ tenant: known.identity.tenant ?? "default" }));
  return known.identity;
}

/** A daemon that answers after a gap may hold the same token to be another's. */
export function forgetCaller() {
  known = undefined;
}
