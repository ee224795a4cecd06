/// <reference lib="esnext.disposable" preserve="true" />
// Memory for an application's users, with no key and no service.

export type { Answer, Operation, Request, Schemas } from "./api.js";
export {
  ConflictError,
  ContractError,
  DaemonError,
  ForbiddenError,
  InvalidError,
  MemrtError,
  NotFoundError,
  OutcomeUnknownError,
  RateLimitedError,
  ServerError,
  TooLargeError,
  UnauthenticatedError,
  UnavailableError,
} from "./errors.js";
export type { components, operations, paths } from "./generated/openapi.js";
export { type Hit, Memory, type Options, type UserMemory } from "./memory.js";
export type { Results } from "./results.js";
