/** @file What gave a candidate its points: each signal's part, and each feature's within it, in the server's words. */

import { h } from "../../dom.js";

/** @typedef {{description: string, hundredths: number}} Part */
/** @typedef {{name: string, hundredths: number, parts: Part[]}} Signal */

/** @param {{hundredths: number}[]} parts */
const sum = (parts) => parts.reduce((total, { hundredths }) => total + hundredths, 0);

/**
 * @template {{hundredths: number}} T
 * @param {T[]} parts
 */
const largestFirst = (parts) => parts.toSorted((a, b) => b.hundredths - a.hundredths);

/** @param {number} hundredths */
const figure = (hundredths) => `${hundredths < 0 ? "−" : ""}${(Math.abs(hundredths) / 100).toFixed(2)}`;

/** @param {number} hundredths */
const signed = (hundredths) => h("b", hundredths < 0 ? "minus" : "", `${hundredths > 0 ? "+" : ""}${figure(hundredths)}`);

/**
 * The running sum is what is rounded, so that the parts add up as they are shown.
 * @param {Api["Feature"][]} features
 * @returns {Signal[]}
 */
function signalsOf(features) {
  let exact = 0;
  const parts = features
    .toSorted((a, b) => b.part - a.part)
    .map(({ signal, description, part }) => {
      const before = Math.round(100 * exact);
      exact += part;
      return { signal, description, hundredths: Math.round(100 * exact) - before };
    });
  const groups = [...Map.groupBy(parts, ({ signal }) => signal)];
  return largestFirst(groups.map(([name, parts]) => ({ name, hundredths: sum(parts), parts })));
}

/**
 * @param {Api["Ranked"]} entry
 * @param {Map<number, boolean>} opened
 * @param {boolean} openAtFirst
 */
export function points({ offset, score, features }, opened, openAtFirst) {
  const signals = signalsOf(Object.values(features ?? {}));
  const total = figure(sum(signals));
  const click = () => opened.set(offset, !details.open);
  const terms = signals.map(({ name, hundredths }) => h("span", "signal", `${name} `, signed(hundredths)));
  const groups = signals.map(({ name, parts }) => {
    const heading = h("th", { scope: "rowgroup", rowspan: parts.length }, name);
    const lines = parts.map(({ description, hundredths }, i) =>
      h("tr", {}, i === 0 && heading, h("td", {}, description), h("td", "part", signed(hundredths))),
    );
    return h("tbody", {}, lines);
  });
  const outcome = h("td", {}, `On a scale from 0 to 1, a score of ${score.toFixed(2)}`);
  const details = h(
    "details",
    { class: "points", open: opened.get(offset) ?? openAtFirst },
    h("summary", { "data-key": `points ${offset}`, click }, h("strong", {}, `${total} points`), terms),
    h("table", {}, groups, h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, "total"), outcome, h("td", "total", total)))),
  );
  return details;
}
