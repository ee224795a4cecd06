/** @file The recall that was recorded with a decision, and whether it would select the same today. */

import { h } from "../../dom.js";
import { count, number } from "../../format.js";
import { card, link, properties, prose } from "../../parts.js";
import { there } from "../../route.js";
import { tracing } from "./trace.js";

const title = "The recall behind it";
const maxListed = 20;

/** @param {Api["RecordedRecall"] | undefined} recall */
export function recallCard(recall) {
  if (!recall) return card(title, "", h("p", "muted", "None was recorded with this decision."));
  const { request, offset, selected, replay } = recall;
  if (!request) return card(title, "", h("p", "muted", "It was erased with a memory that it had selected."));
  const { query: q, project, limit, max_tokens: budget, ...rest } = request;
  const options = JSON.stringify({ ...rest, as_of: undefined }).replace(/^\{\}$/, "");
  const again = there("recall", {
    q,
    project,
    options,
    limit: limit?.toString(),
    budget: budget?.toString(),
    at: String(offset),
  });
  const outcome = replay?.same ? "Selects the same memories" : "Selects other memories";
  return card(
    title,
    link(again, "Open it as it was"),
    properties([
      ["Question", q],
      ["Selected", `${count(selected?.length ?? 0, "memory", "memories")}, at offset ${number(offset)}`],
      ["Asked again", replay?.status === "unavailable" ? "It cannot be replayed" : outcome],
      ["Missing now", listed(replay?.missing)],
      ["Added now", listed(replay?.added)],
    ]),
    replay?.reason && h("p", "notice warn", h("span", {}, prose(`Note that ${replay.reason}.`))),
  );
}

/** @param {string[] | null | undefined} ids */
function listed(ids) {
  if (!ids) return undefined;
  const links = ids.slice(0, maxListed).map((id) => tracing(id, id));
  return h("span", "links", links, ids.length > maxListed && `and ${number(ids.length - maxListed)} more`);
}
