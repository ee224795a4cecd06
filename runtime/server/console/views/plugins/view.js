/** @file The Plugins view: the health of all that follows or feeds the log, and the inside of one plugin. */

import { request, segment } from "../../api.js";
import { fill, h, rowsOf } from "../../dom.js";
import { load, page, reveal } from "../../parts.js";
import { route } from "../../route.js";
import { backlogs, overview } from "./health.js";
import { deadLetters, drift, fields } from "./inside.js";
import { queryForm } from "./query.js";
import { tablesCard } from "./tables.js";
import { topics } from "./topics.js";

/** @import {Route} from "../../route.js" */

/**
 * Reads something as it stands, since the feed tells when a plugin has got further.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {import("../../api.js").Query} [query]
 */
const glance = (path, signal, query) => request(path, { tenant_id: route().tenant, wait: "200ms", ...query }, { signal });

/**
 * Names the state that a plugin would answer from, unless it is still on its way there.
 * @param {Api["ProjectionStatus"]} projection
 * @param {Route} now
 */
function versionOf({ offset, lag, halted }, now) {
  if (now.at && offset >= Number(now.at)) return now.at;
  return lag > 0 && !halted ? undefined : String(offset);
}

/** @returns {import("../../parts.js").View} */
export function pluginsView() {
  const health = h("div");
  const inside = insideOfOne();
  const lead = "Every index is a plugin that folds the log. Choose one to look inside.";
  const element = page("Plugins", lead, health, inside.element);
  let chosen = "";
  return {
    element,
    async draw(now, signal) {
      await Promise.all([load(health, () => healthOfAll(now, signal)), inside.draw(now, signal)]);
      const choice = JSON.stringify([now.source, now.plugin]);
      const heading = element.querySelector(now.source ? ".source h2" : ".inside > h2");
      if (choice !== chosen && heading) reveal(heading);
      chosen = choice;
    },
  };
}

/**
 * @param {Route} now
 * @param {AbortSignal} signal
 */
async function healthOfAll(now, signal) {
  /** @type {Api["Status"]} */
  const status = await glance("status", signal, { brief: true });
  return h("div", rowsOf("stack"), ...overview(status, now), backlogs(status), ...(await topics(status, now, signal)));
}

function insideOfOne() {
  const title = h("h2");
  const reads = h("div", "stack");
  const letters = h("div");
  const asking = queryForm();
  const tables = tablesCard();
  const element = h(
    "div",
    "stack inside",
    title,
    h("div", "halves", h("div", "stack", asking.element, letters), reads),
    tables.element,
  );

  /**
   * @param {Route} now
   * @param {AbortSignal} signal
   */
  async function draw(now, signal) {
    const { plugin = "" } = now;
    const path = `plugins/${segment(plugin)}`;
    /** @type {Api["Inspection"] | undefined} */
    let inspection;
    await load(reads, async () => {
      inspection = plugin ? await glance(path, signal) : undefined;
      return inspection && [drift(inspection.projection), fields(inspection)];
    });
    element.hidden = !plugin;
    fill(title, plugin);
    const version = inspection && versionOf(inspection.projection, now);
    asking.draw(inspection, now, version);
    tables.draw(inspection, now, version);
    await load(letters, async () => inspection && deadLetters(await glance(`${path}/dead-letters`, signal), now));
  }
  element.hidden = true;
  return { element, draw };
}
