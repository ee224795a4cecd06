/** @file Puts the page together, and draws it again when the URL changes or the log grows. */

import { Problem, request } from "./api.js";
import { fill, h } from "./dom.js";
import { failure } from "./parts.js";
import { go, here, route, there } from "./route.js";
import { applyTheme, chosenView, sidebar, views } from "./sidebar.js";
import { Slider } from "./slider.js";
import { follow } from "./tail.js";
import { takeToken, token, tokenForm } from "./token.js";

const side = sidebar();
const slider = new Slider();
const trouble = h("div", "trouble");
const stage = h("div");
const main = h("main", { tabindex: -1 }, trouble, stage);

/** @type {{name: string, view: import("./parts.js").View} | undefined} */
let shown;
/** @type {{key: string, identity: Identity, end: AbortController} | undefined} */
let session;
let drawing = new AbortController();
/** Events arrived during a drawing, so another is due. To abort it would starve a view under steady writes. */
let stale = false;

async function draw() {
  takeToken();
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  stale = false;
  main.ariaBusy = "true";
  try {
    side.draw(session?.identity);
    await connect(signal);
    await Promise.all([drawView(signal), slider.draw(signal)]);
    fill(trouble);
  } catch (error) {
    if (!signal.aborted) report(error);
  }
  if (signal.aborted) return;
  main.ariaBusy = "false";
  if (stale) await draw();
}

/** @param {AbortSignal} signal */
function drawView(signal) {
  const { name, build } = chosenView();
  if (shown?.name !== name) {
    shown = { name, view: build() };
    document.title = `${name} · memrt`;
    fill(stage, shown.view.element);
    main.scrollTo(0, 0);
  }
  return shown.view.draw(route(), signal);
}

/**
 * Learns who the caller is and follows the log, once for each token, tenant and user.
 * @param {AbortSignal} signal
 */
async function connect(signal) {
  const key = JSON.stringify([token(), route().tenant, route().user]);
  if (session?.key === key) return;
  disconnect();
  const identity = await request("whoami", {}, signal);
  const end = new AbortController();
  session = { key, identity, end };
  document.body.classList.remove("locked");
  side.draw(identity);
  // The first drawing waits for the log's end, so that it misses no event and need not be repeated.
  const first = Promise.withResolvers();
  let following = false;
  /** @param {number} head */
  const grown = (head) => {
    slider.grow(head, end.signal).catch((error) => end.signal.aborted || report(error));
    first.resolve(undefined);
    if (!following || (route().at && !trouble.hasChildNodes())) return;
    if (main.ariaBusy === "true") stale = true;
    else void draw();
  };
  void follow(end.signal, grown, (error) => (following ? report(error) : first.reject(error)));
  await first.promise.finally(() => {
    following = true;
  });
  signal.throwIfAborted();
}

function disconnect() {
  session?.end.abort();
  session = shown = undefined;
  fill(stage);
}

/** @param {unknown} error */
function report(error) {
  if (!(error instanceof Problem)) {
    reportError(error);
    fill(trouble, failure(new Problem(500, `The console has a bug: ${error}`)));
  } else if (error.status === 401) {
    disconnect();
    document.body.classList.add("locked");
    fill(trouble);
    fill(stage, tokenForm(error.message));
    stage.querySelector("input")?.focus();
  } else {
    // A view that failed in the same way has said so already.
    fill(trouble, stage.textContent.includes(error.message) ? h("span") : failure(error));
  }
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const typing = event.target instanceof Element && event.target.matches("input:not([type=range]), select, textarea");
  if (typing || event.ctrlKey || event.metaKey || !session) return;
  const view = !event.altKey && views[Number(event.key) - 1];
  if (view) {
    go(there(view.name.toLowerCase()));
    main.focus();
  } else if (event.key === "[" || event.key === "]") void slider.step(event.key === "[" ? -1 : 1);
  else if (event.key === "n") go(here({ at: undefined }));
  else if (event.key === "t") slider.element.querySelector("input")?.focus();
  else if (event.key === "/") main.querySelector("input")?.focus();
  else return;
  event.preventDefault();
}

applyTheme();
fill(document.body, side.element, main, slider.element);
addEventListener("hashchange", draw);
addEventListener("keydown", shortcut);
void draw();
