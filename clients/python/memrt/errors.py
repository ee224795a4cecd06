"""The errors of a call, by what the caller can do about them."""

from .types import Problem


class MemrtError(Exception):
    """Any failure of a call. `problem` is the server's own account, if it gave one."""

    def __init__(self, message: str, problem: Problem | None = None) -> None:
        super().__init__(message)
        self.problem = problem


class InvalidError(MemrtError, ValueError):
    """The request is wrong, and nothing was stored."""


class TooLargeError(InvalidError):
    """The request is past a limit."""


class UnauthenticatedError(MemrtError):
    """The token is missing, unknown, expired or revoked."""


class ForbiddenError(MemrtError):
    """The token lacks the right."""


class NotFoundError(MemrtError, LookupError):
    """There is no such thing."""


class ConflictError(MemrtError):
    """The request contradicts what is stored."""


class ContractError(MemrtError):
    """The request would break a plugin's contract."""


class UnavailableError(MemrtError):
    """The call did not begin, so it is safe to make again."""


class RateLimitedError(UnavailableError):
    """The tenant is past its rate."""


class OutcomeUnknownError(MemrtError):
    """The call got no answer, and may have taken effect."""


class ServerError(MemrtError):
    """The server failed, or is not memrt."""


class DaemonError(MemrtError):
    """The private daemon could not start."""


class PartialAnswerWarning(UserWarning):
    """An answer lacks something. A warnings filter can make this an error."""


_KINDS: dict[str, type[MemrtError]] = {
    "invalid": InvalidError,
    "method-not-allowed": InvalidError,
    "too-large": TooLargeError,
    "unauthenticated": UnauthenticatedError,
    "forbidden": ForbiddenError,
    "not-found": NotFoundError,
    "conflict": ConflictError,
    "contract": ContractError,
    "stopping": UnavailableError,
    "busy": UnavailableError,
    "unavailable": UnavailableError,
    "rate-limited": RateLimitedError,
    "closed": OutcomeUnknownError,
    "outcome-unknown": OutcomeUnknownError,
    "timeout": OutcomeUnknownError,
}


def error_of(problem: Problem) -> MemrtError:
    """Returns the error for a problem that the server sent."""
    kind = _KINDS.get(problem["type"].removeprefix("urn:memrt:problem:"), ServerError)
    return kind(problem["detail"], problem)
