"""Memory for an application's users, with no key and no service.

with Memory("./data") as m:
    m.add("I am allergic to shellfish", user_id="ana")
    print(m.search("what can't I eat?", user_id="ana")[0].text)
"""

from ._memory import AsyncMemory, Memory
from .errors import (
    ConflictError,
    ContractError,
    DaemonError,
    ForbiddenError,
    InvalidError,
    MemrtError,
    NotFoundError,
    OutcomeUnknownError,
    PartialAnswerWarning,
    RateLimitedError,
    ServerError,
    TooLargeError,
    UnauthenticatedError,
    UnavailableError,
)
from .results import History, Hit, Record, Results

__all__ = [
    "AsyncMemory",
    "ConflictError",
    "ContractError",
    "DaemonError",
    "ForbiddenError",
    "History",
    "Hit",
    "InvalidError",
    "Memory",
    "MemrtError",
    "NotFoundError",
    "OutcomeUnknownError",
    "PartialAnswerWarning",
    "RateLimitedError",
    "Record",
    "Results",
    "ServerError",
    "TooLargeError",
    "UnauthenticatedError",
    "UnavailableError",
]
