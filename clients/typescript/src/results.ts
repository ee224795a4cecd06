import { UnavailableError } from "./errors.js";

/** A list that knows whether it is whole. If `partial` is true, `reason` says what it lacks. */
export type Results<Item> = Item[] & { readonly partial: boolean; readonly reason: string };

interface Judged {
  status: "ok" | "partial" | "unavailable";
  reason?: string;
}

/** Whoever turned a model off needs no reminder. */
const modelsOff = /^(\w+: no \w+ is set: [^;]*(; |$))+$/;
let lastWarning = "";

/** Warns of a partial answer, and throws for one that says nothing. */
export function checked<Item>(items: Item[], { status, reason = "" }: Judged): Results<Item> {
  if (status === "unavailable") throw new UnavailableError(`memrt has no answer: ${reason}`);
  const partial = status === "partial";
  if (partial && !modelsOff.test(reason) && reason !== lastWarning) {
    lastWarning = reason;
    process.emitWarning(`memrt's answer is partial: ${reason}`, "PartialAnswerWarning");
  }
  return Object.assign(items, { partial, reason });
}
