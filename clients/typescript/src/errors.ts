import type { components } from "./generated/openapi.js";

type Problem = components["schemas"]["Problem"];

/** Any failure of a call. */
export class MemrtError extends Error {
  /** The server's own account, if it gave one. */
  readonly problem: Problem | undefined;

  constructor(message: string, options: { problem?: Problem; cause?: unknown } = {}) {
    super(message, options);
    this.name = new.target.name;
    this.problem = options.problem;
  }
}

/** The request is wrong, and nothing was stored. */
export class InvalidError extends MemrtError {}
/** The request is past a limit. */
export class TooLargeError extends InvalidError {}
/** The token is missing, unknown, expired or revoked. */
export class UnauthenticatedError extends MemrtError {}
/** The token lacks the right. */
export class ForbiddenError extends MemrtError {}
/** There is no such thing. */
export class NotFoundError extends MemrtError {}
/** The request contradicts what is stored. */
export class ConflictError extends MemrtError {}
/** The request would break a plugin's contract. */
export class ContractError extends MemrtError {}
/** The call did not begin, so it is safe to make again. */
export class UnavailableError extends MemrtError {}
/** The tenant is past its rate. */
export class RateLimitedError extends UnavailableError {}
/** The call got no answer, and may have taken effect. */
export class OutcomeUnknownError extends MemrtError {}
/** The server failed, or is not memrt. */
export class ServerError extends MemrtError {}
/** The private daemon could not start. */
export class DaemonError extends MemrtError {}

const kinds: Record<string, typeof MemrtError> = {
  invalid: InvalidError,
  "method-not-allowed": InvalidError,
  "too-large": TooLargeError,
  unauthenticated: UnauthenticatedError,
  forbidden: ForbiddenError,
  "not-found": NotFoundError,
  conflict: ConflictError,
  contract: ContractError,
  stopping: UnavailableError,
  busy: UnavailableError,
  unavailable: UnavailableError,
  "rate-limited": RateLimitedError,
  closed: OutcomeUnknownError,
  "outcome-unknown": OutcomeUnknownError,
  timeout: OutcomeUnknownError,
};

/** Returns the error for a problem that the server sent. */
export function errorOf(problem: Problem): MemrtError {
  const Kind = kinds[problem.type.replace("urn:memrt:problem:", "")] ?? ServerError;
  return new Kind(problem.detail, { problem });
}
