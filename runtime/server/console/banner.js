/** @file The strip that is always in view, for whatever makes the whole page doubtful. */

import { h, refresh } from "./dom.js";
import { clock } from "./format.js";
import { failure, prose, remedy } from "./parts.js";

export const banner = h("div", "banner");

/**
 * @param {import("./feed.js").News} [news]
 * @param {import("./api.js").Problem} [problem] Why the last drawing failed.
 */
export function drawBanner(news, problem) {
  document.body.classList.toggle("lost", Boolean(news?.lost));
  refresh(
    banner,
    news?.lost ? lostNotice(news.lost) : [problem && failure(problem), news?.feed.reason && doubt(news.feed.reason)],
  );
}

/** @param {NonNullable<import("./feed.js").News["lost"]>} lost */
const lostNotice = ({ problem, since }) =>
  h(
    "div",
    { class: "notice bad", role: "alert" },
    h(
      "p",
      {},
      h("strong", {}, `This page is out of date: it was last live at ${clock(since.toISOString())}.`),
      " ",
      prose(`${problem.message} ${remedy(problem)}`),
    ),
  );

/** @param {string} reason */
const doubt = (reason) =>
  h("div", { class: "notice warn", role: "status" }, h("p", {}, h("strong", {}, "Not live: "), prose(reason)));
