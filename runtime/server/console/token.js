/** @file The bearer token. It is never in a link that the page makes, and a store's own is kept for this tab alone. */

import { here, route } from "./route.js";

const key = "memrt-token";

/** The token of memrt console dies with that command, and only it serves this port. So every tab may have it. */
const relayPrefix = "console_";

export const token = () => sessionStorage.getItem(key) ?? localStorage.getItem(key);

export const isRelayed = () => Boolean(token()?.startsWith(relayPrefix));

/** @param {string} secret */
export function keepToken(secret) {
  sessionStorage.removeItem(key);
  (secret.startsWith(relayPrefix) ? localStorage : sessionStorage).setItem(key, secret);
}

/** Moves a token that was handed over in the fragment out of the address bar. */
export function takeToken() {
  const handed = route().token;
  if (!handed) return;
  keepToken(handed);
  history.replaceState(null, "", here({ token: undefined }));
}

export function signOut() {
  sessionStorage.removeItem(key);
  localStorage.removeItem(key);
  location.reload();
}
