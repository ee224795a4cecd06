/** @file The one source of news: of events, erasures and progress, and of its own loss of contact. */

import { Problem, request } from "./api.js";
import { route } from "./route.js";

/**
 * @typedef {object} News
 * @property {Api["Feed"]} feed The last answer.
 * @property {boolean} erased Something may have been erased, so no stored text on the page can be trusted.
 * @property {{problem: Problem, since: Date}} [lost] Why no more answers come, and when the last one did.
 */

/** A daemon answers this often even with no news, so silence for longer is a loss of contact. */
const holdSeconds = 4;
const patienceSeconds = 6;
/** A rest between answers makes a burst of any size cost the same. */
const restMs = 1000;

/** @type {Set<(news: News) => void>} */
const listeners = new Set();

/**
 * @param {(news: News) => void} listener
 * @param {AbortSignal} [signal] Ends the watch.
 */
export function watch(listener, signal) {
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
}

/**
 * Asks for the feed's state, once it is another than the cursor's.
 * @param {AbortSignal} signal
 * @param {string} [cursor]
 * @returns {Promise<Api["Feed"]>}
 */
export function poll(signal, cursor) {
  // A browser has few connections to one server, so a hidden tab must not hold one.
  const wait = cursor && !document.hidden ? holdSeconds : undefined;
  const patienceMs = ((wait ?? 0) + patienceSeconds) * 1000;
  return request("feed", { tenant_id: route().tenant, cursor, wait }, { signal, patienceMs });
}

/**
 * Tells the listeners of whatever comes after an answer.
 * @param {Api["Feed"]} feed
 * @param {AbortSignal} signal
 */
export async function follow(feed, signal) {
  let [since, wasLost] = [new Date(), false];
  /** @param {News} news */
  const tell = (news) => {
    for (const listener of [...listeners]) listener(news);
  };
  while (!signal.aborted) {
    await rest();
    try {
      const last = feed;
      feed = await poll(signal, wasLost ? undefined : last.cursor);
      // What answers after a gap may be another daemon, or a restored store.
      if (wasLost || feed.cursor !== last.cursor) tell({ feed, erased: wasLost || feed.erasures !== last.erasures });
      [since, wasLost] = [new Date(), false];
    } catch (problem) {
      if (signal.aborted) return;
      if (!(problem instanceof Problem)) throw problem;
      wasLost = true;
      tell({ feed, erased: false, lost: { problem, since } });
    }
  }
}

/** Rests for longer in a hidden tab, but not once that is shown. */
function rest() {
  const signal = AbortSignal.timeout(document.hidden ? holdSeconds * 1000 : restMs);
  return new Promise((resolve) => {
    signal.addEventListener("abort", resolve);
    document.addEventListener("visibilitychange", resolve, { signal });
  });
}
