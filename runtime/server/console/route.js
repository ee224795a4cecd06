/** @file What is on the screen is a function of the URL's fragment, so any link keeps its view. */

/** @typedef {Record<string, string | undefined>} Route */

/** @returns {Route} An empty parameter is as good as none. */
export const route = () => Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));

/** @param {Route} next */
function fragment(next) {
  const entries = Object.entries(next).filter(([, value]) => value);
  return `#${new URLSearchParams(/** @type {string[][]} */ (entries))}`;
}

/**
 * Links to this view with some changes.
 * @param {Route} changes
 */
export const here = (changes) => fragment({ ...route(), ...changes });

/** Undoes all paging. A page's place means nothing at another moment, or under another filter. */
export const firstPages = { before: undefined, above: undefined, after: undefined, ended: undefined, page: undefined };

/**
 * Links to another view of the same tenant, user and moment.
 * @param {string} view
 * @param {Route} [options]
 */
export const there = (view, options) =>
  fragment({ view, tenant: route().tenant, user: route().user, at: route().at, ...options });

/**
 * Follows a link, and draws the view again even if it is the same.
 * @param {string} link
 * @param {boolean} [replace] Leaves no step for the back button.
 */
export function go(link, replace = false) {
  if (replace || link === location.hash) history.replaceState(null, "", link);
  else history.pushState(null, "", link);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
