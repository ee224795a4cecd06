/** @file What stands in place of a view that the caller cannot be shown. */

import { h } from "./dom.js";
import { command, link, prose } from "./parts.js";
import { go, here, route, there } from "./route.js";
import { keepToken, signOut, token } from "./token.js";

/** @param {import("./api.js").Problem} refusal */
export const tokenGate = (refusal) => (refusal.relayed ? relayGate() : tokenForm(refusal.message));

const relayGate = () =>
  h(
    "section",
    "card gate",
    h("h1", {}, "Open the printed link"),
    h("p", {}, prose("This page is served by `memrt console`, and only the link which that command printed opens it.")),
    h("p", "muted", "Open that link once in this browser. Every other link to the page then works, until the command ends."),
  );

/** @param {string} refusal What the server said. */
function tokenForm(refusal) {
  const input = h("input", { id: "token", type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    keepToken(input.value.trim());
    go(here({}));
  };
  return h(
    "form",
    { class: "card gate", submit },
    h("h1", {}, "This memory needs a token"),
    token() && h("p", { class: "notice bad", role: "alert" }, h("span", {}, prose(refusal))),
    h("label", "field", h("span", {}, "Token"), input),
    h("button", "primary", "Open the console"),
    h("p", "muted", "It is kept until this tab closes. The store's owner can make one with"),
    command("memrt token create console --rights read", { tenant: route().tenant }),
    h("p", "muted", prose("With `--rights read,write` it can also pin, correct and retract.")),
  );
}

/** @param {string} own The tenant that the caller's token is bound to. */
export const tenantGate = (own) =>
  h(
    "section",
    "card gate",
    h("h1", {}, "This link is for another tenant"),
    h("p", {}, "It shows the memory of ", h("strong", {}, route().tenant), ", and your token is for ", h("strong", {}, own), "."),
    h("button", { type: "button", class: "primary", click: signOut }, "Use another token"),
    link(there("memories", { tenant: own, user: undefined, at: undefined }), `Go to ${own}`),
  );
