/** @file Puts the page together, and draws it again when the URL changes or the feed has news. */

import { Problem } from "./api.js";
import { banner, drawBanner } from "./banner.js";
import { fill, h } from "./dom.js";
import { follow, poll, watch } from "./feed.js";
import { tenantGate, tokenGate } from "./gate.js";
import { go, route, there } from "./route.js";
import { forgetCaller, identify } from "./session.js";
import { applyTheme, chosenView, sidebar, views } from "./sidebar.js";
import { Slider } from "./slider.js";
import { takeToken, token } from "./token.js";

/** @import {News} from "./feed.js" */

const retryMs = 3000;

const side = sidebar();
const slider = new Slider();
const stage = h("div");
const main = h("main", { tabindex: -1 }, stage);

/** @type {{name: string, view: import("./parts.js").View} | undefined} */
let shown;
/** @type {{key: string, news: News, end: AbortController} | undefined} */
let session;
let drawing = new AbortController();
/** News came during a drawing, so another is due. To abort it would starve a view under steady writes. */
let stale = false;

async function draw() {
  takeToken();
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  stale = false;
  main.ariaBusy = "true";
  try {
    await drawPage(signal);
    drawBanner(session?.news);
  } catch (error) {
    if (!signal.aborted) report(error, signal);
  }
  if (signal.aborted) return;
  main.ariaBusy = "false";
  main.classList.remove("erased");
  if (stale) await draw();
}

/** @param {AbortSignal} signal */
async function drawPage(signal) {
  side.draw();
  const { tenant: own } = await identify(signal);
  side.draw();
  if (own && own !== route().tenant) return lock(tenantGate(own));
  const { news } = await connect(signal);
  const { name, build } = chosenView();
  document.title = [name, route().user, route().tenant, "memrt"].filter(Boolean).join(" · ");
  if (shown?.name !== name) {
    shown = { name, view: build() };
    fill(stage, shown.view.element);
    main.scrollTo(0, 0);
  }
  // Each part of the view must have had its turn, even if the slider fails.
  const [view, time] = await Promise.allSettled([shown.view.draw(route(), signal), slider.draw(news.feed.cursor, signal)]);
  if (view.status === "rejected" && !signal.aborted) clearStage();
  for (const drawn of [view, time]) if (drawn.status === "rejected") throw drawn.reason;
}

/**
 * Follows the feed, once for each token, tenant and user. It starts before the first drawing, which so misses nothing.
 * @param {AbortSignal} signal
 */
async function connect(signal) {
  const key = JSON.stringify([token(), route().tenant, route().user]);
  if (session?.key === key) return session;
  disconnect();
  const feed = await poll(signal);
  session = { key, news: { feed, erased: false }, end: new AbortController() };
  document.body.classList.remove("locked");
  slider.show(session.news);
  void follow(feed, session.end.signal);
  return session;
}

function disconnect() {
  session?.end.abort();
  session = undefined;
  slider.show();
  clearStage();
}

function clearStage() {
  shown = undefined;
  fill(stage);
}

/** @param {HTMLElement} gate */
function lock(gate) {
  disconnect();
  drawBanner();
  document.title = "memrt";
  document.body.classList.add("locked");
  fill(stage, gate);
  stage.querySelector("input")?.focus();
}

/** @param {News} news */
function heed(news) {
  if (!session) return;
  session.news = news;
  slider.show(news);
  drawBanner(news);
  if (news.lost) {
    if (news.lost.problem.status === 401) report(news.lost.problem, drawing.signal);
  } else if (news.erased) {
    // What is being drawn was read before the erasure. If the next drawing is slow, the style hides the old one.
    main.classList.add("erased");
    void draw();
  } else if (main.ariaBusy === "true") stale = true;
  else void draw();
}

/**
 * @param {unknown} error
 * @param {AbortSignal} signal That of the drawing which failed.
 */
function report(error, signal) {
  if (!(error instanceof Problem)) {
    reportError(error);
    drawBanner(session?.news, new Problem(500, `The console has a bug: ${error}`));
  } else if (error.status === 401) {
    forgetCaller();
    lock(tokenGate(error));
  } else {
    // A view that failed in the same way has said so already.
    drawBanner(session?.news, stage.textContent.includes(error.message.replaceAll("`", "")) ? undefined : error);
    // With no feed yet, nothing else would tell that the server is back.
    if (!session && (error.status === 0 || error.status >= 429)) setTimeout(() => signal.aborted || draw(), retryMs);
  }
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const typing = event.target instanceof Element && event.target.matches("input:not([type=range]), select, textarea");
  if (typing || event.ctrlKey || event.metaKey || !session || document.querySelector("dialog[open]")) return;
  const view = !event.altKey && views[Number(event.key) - 1];
  if (view) {
    go(there(view.name.toLowerCase()));
    main.focus();
  } else if (event.key === "[" || event.key === "]") void slider.step(event.key === "[" ? -1 : 1);
  else if (event.key === "n") slider.goTo(undefined);
  else if (event.key === "t") slider.element.querySelector("input")?.focus();
  else if (event.key === "/") main.querySelector("input")?.focus();
  else return;
  event.preventDefault();
}

applyTheme();
if ("rawJSON" in JSON) {
  fill(document.body, side.element, main, banner, slider.element);
  watch(heed);
  addEventListener("hashchange", draw);
  addEventListener("storage", () => session || draw()); // Another tab may have been given the token.
  addEventListener("keydown", shortcut);
  void draw();
} else fill(document.body, "This browser would round stored numbers. The console needs one from 2025 or later.");
