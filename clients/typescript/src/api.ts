// The types that put every generated operation within reach of one call.

import type { components, operations } from "./generated/openapi.js";

/** The requests and answers of the whole API. */
export type Schemas = components["schemas"];
/** The id of an operation, as the OpenAPI document has it. */
export type Operation = keyof operations;

type Content<Part> = Part extends { content: infer Media }
  ? Media extends { "application/wasm": unknown }
    ? Uint8Array
    : Media[keyof Media]
  : never;

type Body<Spec> = Spec extends { requestBody: infer Part }
  ? { body: Content<Part> }
  : Spec extends { requestBody?: infer Part }
    ? { body?: Content<Part> }
    : never;

/** What an operation takes. `user_id` points it at that user's space. */
export type Request<Id extends Operation> = Pick<operations[Id]["parameters"], "path" | "query"> &
  Body<operations[Id]> & { user_id?: string };

/** What an operation answers. */
export type Answer<Id extends Operation> = Content<operations[Id]["responses"][200]>;

/** The request may be left out if all of it is optional. */
export type Arguments<Id extends Operation> = Record<never, never> extends Request<Id> ? [Request<Id>?] : [Request<Id>];
