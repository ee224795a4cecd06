/** @file An entity's facts as cards: those that stand and those that have ended, each with how it came to be. */

import { ask, events, Problem, refusal } from "../../api.js";
import { h } from "../../dom.js";
import { clip, count, moment, plain, reason } from "../../format.js";
import { badge, caveat, link } from "../../parts.js";
import { here } from "../../route.js";

const maxFacts = 24;
const maxRetractions = 12;
const maxHistory = 8;
const valueLength = 400;

/**
 * @param {string} entity
 * @param {string | undefined} after The last key of the page before.
 * @param {AbortSignal} signal
 * @returns {Promise<import("../../dom.js").Child[]>}
 */
export async function standingFacts(entity, after, signal) {
  const asking = ask("role:claims", "current", { entity_id: entity, limit: maxFacts, after }, signal);
  /** @type {Answer<{facts: Fact[], next?: string}> | Problem} */
  const answer = await (after ? asking.catch(refusal(400)) : asking);
  // That key may have been forgotten, or not yet been stated.
  if (answer instanceof Problem) return standingFacts(entity, undefined, signal);
  const { facts, next } = answer.result;
  const cards = await Promise.all(facts.map(async (fact) => factCard(fact, await history(entity, fact, signal))));
  const first = after && link(here({ after: undefined }), "← First facts");
  const more = next !== undefined && link(here({ after: next }), "More facts →");
  return [caveat(answer), cards.length > 0 && h("div", "facts", cards), (first || more) && h("p", "links", first, more)];
}

/**
 * Finds the facts that have no value left, among a page of the entity's retractions.
 * @param {string} entity
 * @param {string | undefined} cursor
 * @param {AbortSignal} signal
 */
export async function endedFacts(entity, cursor, signal) {
  const retractions = { entity_id: entity, event_type: "agent.memory.retracted", reverse: true, limit: maxRetractions, cursor };
  const page = await events(retractions, signal);
  const named = page.events.map(({ payload, metadata }) => ({ key: plain(payload.key), project: plain(metadata?.project) }));
  const distinct = new Map(named.map((fact) => [JSON.stringify(fact), fact]));
  const cards = (await Promise.all([...distinct.values()].map((fact) => endedCard(entity, fact, signal)))).filter(Boolean);
  const latest = cursor && link(here({ ended: undefined }), "← Latest retractions");
  const more = page.more && link(here({ ended: String(page.cursor) }), "Earlier retractions →");
  return [cards.length > 0 && h("div", "facts", cards), (latest || more) && h("p", "links", latest, more)];
}

/**
 * @param {string} entity
 * @param {FactName} name
 * @param {AbortSignal} signal
 */
async function endedCard(entity, name, signal) {
  /** @type {Answer<{facts: Fact[]}>} */
  const { result } = await ask("role:claims", "current", about(entity, name), signal);
  if (result.facts.length > 0) return undefined;
  const past = await history(entity, name, signal);
  return past.events.some(({ kind }) => kind !== "retracted") && factCard({ ...name, status: "ended", claims: [] }, past);
}

/**
 * A project's fact takes in the claims that have no project.
 * @param {string} entity
 * @param {FactName} name
 */
const about = (entity, { key, project = "" }) => ({ entity_id: entity, key, projects: [project, ""] });

/**
 * @param {string} entity
 * @param {FactName} name
 * @param {AbortSignal} signal
 * @returns {Promise<FactHistory>}
 */
const history = async (entity, name, signal) =>
  (await ask("role:claims", "history", { ...about(entity, name), limit: maxHistory }, signal)).result;

/**
 * @param {Fact} fact
 * @param {FactHistory} past
 */
function factCard(fact, past) {
  const values = (fact.claims ?? [fact])
    .slice(0, maxHistory)
    .map(({ value }) => h("p", "value", clip(plain(value), valueLength)));
  const earlier = past.count - past.events.length;
  return h(
    "section",
    "card fact",
    h("header", {}, h("h2", {}, fact.key), fact.project && h("span", "muted", fact.project), badge(fact.status)),
    values.length > 0 ? values : h("p", "no-value", "No value stands"),
    h("ol", "history", past.events.map(step)),
    earlier > 0 && h("p", "muted", `and ${count(earlier, "earlier event")}, listed below`),
  );
}

/** @param {FactEvent} event */
function step(event) {
  const text = event.kind === "retracted" ? `Retracted. ${reason(event.reason)}` : plain(event.value);
  return h(
    "li",
    event.status ?? "retraction",
    link(here({ event: event.event_id }), clip(text, valueLength)),
    event.status && event.status !== "current" && badge(event.status),
    h("small", {}, `${event.kind} by ${event.standing} · ${moment(event.timestamp)}`),
  );
}
