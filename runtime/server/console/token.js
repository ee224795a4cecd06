/** @file The bearer token. It is kept for this tab alone, and never in a link. */

import { h } from "./dom.js";
import { go, here, route } from "./route.js";

const key = "memrt-token";

export const token = () => sessionStorage.getItem(key);

/** Moves a token that was handed over in the fragment out of the address bar. */
export function takeToken() {
  const handed = route().token;
  if (!handed) return;
  sessionStorage.setItem(key, handed);
  history.replaceState(null, "", here({ token: undefined }));
}

export function signOut() {
  sessionStorage.removeItem(key);
  location.reload();
}

/** @param {string} refusal What the server said. */
export function tokenForm(refusal) {
  const input = h("input", { id: "token", type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    sessionStorage.setItem(key, input.value.trim());
    go(here({}));
  };
  return h(
    "form",
    { class: "card gate", submit },
    h("h1", {}, "This memory needs a token"),
    h("p", { class: token() ? "notice bad" : "muted", role: "alert" }, refusal),
    h("label", "field", h("span", {}, "Token"), input),
    h("button", "primary", "Open the console"),
    h("p", "muted", "It is kept until this tab closes. The store's owner can run memrt console, or make one for a daemon with"),
    h("code", "command", "memrt token create console --rights read"),
  );
}
