/** @file The list of views, with the tenant, the user, the caller and the theme. */

import { h, icon, refresh } from "./dom.js";
import { offer, typed } from "./parts.js";
import { go, route, there } from "./route.js";
import { caller } from "./session.js";
import { isRelayed, signOut, token } from "./token.js";
import { entityView } from "./views/entity/view.js";
import { graphView } from "./views/graph/view.js";
import { memoriesView } from "./views/memories/view.js";
import { pluginsView } from "./views/plugins/view.js";
import { provenanceView } from "./views/provenance/view.js";
import { recallView } from "./views/recall/view.js";
import { timelineView } from "./views/timeline/view.js";

const memories = { name: "Memories", build: memoriesView, path: "M5 3h10v14l-5-3.5L5 17z" };

export const views = [
  memories,
  { name: "Timeline", build: timelineView, path: "M4 5h.1M4 10h.1M4 15h.1M8 5h8M8 10h6M8 15h8" },
  { name: "Entity", build: entityView, path: "M3 4h14v12H3zM6.5 8.5h3M6.5 12h7" },
  { name: "Recall", build: recallView, path: "M9 3.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM13 13l4 4" },
  { name: "Graph", build: graphView, path: "M3 4h4v4H3zM13 3h4v4h-4zM9 13h4v4H9zM7 6l6-1M6 8l4 5M14.5 7L12 13" },
  { name: "Provenance", build: provenanceView, path: "M3 5c6 0 4 5 9 5M3 15c6 0 4-5 9-5h5M14 7l3 3-3 3" },
  { name: "Plugins", build: pluginsView, path: "M7 3v4M13 3v4M5 7h10v3a5 5 0 01-10 0zM10 15v3" },
];

export const chosenView = () => views.find(({ name }) => name.toLowerCase() === route().view) ?? memories;

const themeKey = "memrt-theme";

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (localStorage.getItem(themeKey) ?? system) === "dark" ? "light" : "dark";
  if (theme === system) localStorage.removeItem(themeKey);
  else localStorage.setItem(themeKey, theme);
  applyTheme();
}

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(themeKey) ?? "";
}

export function sidebar() {
  const nav = h("nav", { "aria-label": "Views" });
  const who = h("div", "caller");
  const tenant = h("input", { id: "tenant", placeholder: "default", autocomplete: "off", spellcheck: "false" });
  const user = h("input", { id: "user", placeholder: "none", autocomplete: "off", spellcheck: "false" });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    go(there(chosenView().name.toLowerCase(), { tenant: typed(tenant), user: typed(user), at: undefined }));
  };
  const element = h(
    "aside",
    "sidebar",
    h("div", "brand", h("img", { src: "icon.svg", alt: "", width: 26, height: 26 }), "memrt"),
    nav,
    h("form", { submit }, h("label", "field", h("span", {}, "Tenant"), tenant)),
    h("form", { submit }, h("label", "field", h("span", {}, "User"), user)),
    who,
  );
  const half = icon("M10 3a7 7 0 100 14 7 7 0 000-14zM10 3v14M10 7h6M10 10h7M10 13h6");
  const theme = h(
    "button",
    { id: "theme", type: "button", class: "quiet", "aria-label": "Light or dark", click: switchTheme },
    half,
  );
  const leave = h("button", { id: "sign-out", type: "button", class: "quiet", click: signOut }, "Sign out");

  let place = "";
  const draw = () => {
    const identity = caller();
    refresh(nav, views.map(viewLink));
    // A field must not name another tenant than the page shows, so a new address also undoes what was typed.
    if (place !== location.hash) for (const form of element.querySelectorAll("form")) form.reset();
    place = location.hash;
    offer(tenant, route().tenant);
    offer(user, route().user);
    tenant.readOnly = Boolean(identity?.tenant);
    const name = identity && [identity.name ?? "Owner", ...(identity.projects ?? [])].join(" · ");
    refresh(who, [h("span", "muted", name), token() && !isRelayed() && leave, theme]);
  };
  return { element, draw };
}

/**
 * @param {typeof memories} view
 * @param {number} index
 */
function viewLink(view, index) {
  const current = view === chosenView() && "page";
  const attributes = { href: there(view.name.toLowerCase()), "aria-current": current, "data-key": view.name, title: view.name };
  return h("a", attributes, icon(view.path), h("span", {}, view.name), h("kbd", { "aria-hidden": "true" }, String(index + 1)));
}
