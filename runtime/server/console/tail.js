/** @file Follows the end of a tenant's log by long polling. */

import { events } from "./api.js";

const holdSeconds = 25;
const restMs = 1000;
const retryMs = 3000;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A browser has few connections to one server, so a hidden tab must not hold one. */
const visible = () =>
  document.hidden && new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/**
 * Reports the newest event's offset at first, whenever it grows, and after a failure has passed. It asks for one
 * event at a time and rests between, so a burst of any size costs the same.
 * @param {AbortSignal} signal
 * @param {(head: number) => void} grown
 * @param {(error: unknown) => void} failed
 */
export async function follow(signal, grown, failed) {
  while (!signal.aborted) {
    try {
      const newest = await events({ as_of: undefined, reverse: true, limit: 1 }, signal);
      const head = newest.events[0]?.offset ?? 0;
      grown(head);
      await sleep(restMs);
      await arrival(head, signal);
    } catch (error) {
      if (signal.aborted) return;
      failed(error);
      await sleep(retryMs);
    }
  }
}

/**
 * @param {number} after
 * @param {AbortSignal} signal
 */
async function arrival(after, signal) {
  for (let cursor = after; ; ) {
    await visible();
    const page = await events({ as_of: undefined, cursor, limit: 1, wait: holdSeconds }, signal);
    if (page.events.length > 0) return;
    cursor = page.cursor;
  }
}
