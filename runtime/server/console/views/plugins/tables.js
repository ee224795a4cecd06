/** @file A plugin's tables, with the first rows of one. */

import { request, segment } from "../../api.js";
import { fill, h, refresh } from "../../dom.js";
import { clip, count, number, plain, size } from "../../format.js";
import { caveat, link, prose, table } from "../../parts.js";
import { here } from "../../route.js";
import { Costly } from "./costly.js";

const maxRows = 20;
const maxLength = 300;

export function tablesCard() {
  const total = h("span", "muted");
  const tabs = h("nav", { class: "chips", "aria-label": "Tables" });
  const rows = new Costly();
  const past = h("p", "muted", "Rows are shown only for now. A query can ask about the past.");
  const element = h("section", "card tables", h("header", {}, h("h2", {}, "Tables"), total), tabs, past, rows.element);

  /**
   * @param {Api["Inspection"] | undefined} plugin
   * @param {import("../../route.js").Route} now
   * @param {string} [version] As for Costly.
   */
  function draw(plugin, now, version) {
    const names = (plugin?.manifest.tables ?? []).map(({ name }) => name);
    const chosen = names.find((name) => name === now.table) ?? names[0];
    element.hidden = !chosen;
    past.hidden = !now.at;
    if (!plugin || !chosen) return rows.clear();
    fill(total, `${count(names.length, "table")} · ${size(plugin.projection.table_bytes ?? 0)} with past rows`);
    refresh(
      tabs,
      names.map((name) => Object.assign(link(here({ table: name }), name), { ariaCurrent: String(name === chosen) })),
    );
    if (now.at) return rows.clear();
    const path = `projections/${segment(plugin.name)}/tables/${segment(chosen)}/changes`;
    rows.show([path, plugin.hash], version, async (signal) =>
      firstRows(await request(path, { tenant_id: now.tenant, limit: maxRows }, { signal })),
    );
  }
  return { element, draw };
}

/** @param {Api["ChangesPage"]} page */
function firstRows(page) {
  const rows = (page.changes ?? [])
    .toSorted((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ key, key_base64, value, error, offset }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, h("code", {}, clip(key_base64 ? `base64 ${key_base64}` : key, maxLength))),
        h("td", {}, error ? h("span", "alarm", prose(error)) : h("code", {}, clip(plain(value), maxLength))),
        h("td", "muted", number(offset)),
      ),
    );
  if (rows.length === 0) return caveat(page) || h("p", "muted", "It has no rows.");
  const extent = `${page.more ? "The first " : ""}${count(rows.length, "row")}`;
  return [h("h3", {}, extent), caveat(page), table(["Key", "Row", "Offset"], rows)];
}
