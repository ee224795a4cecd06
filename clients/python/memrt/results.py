"""What reading a user's memory gives. `raw` has every field of the server's answer."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Literal, Self, TypeVar

from . import types
from .errors import PartialAnswerWarning, UnavailableError

T = TypeVar("T")
Status = Literal["ok", "partial", "unavailable"]

# Whoever turned a model off needs no reminder.
_MODELS_OFF = re.compile(r"(\w+: no \w+ is set: [^;]*(; |$))+")


class Results(list[T], Generic[T]):
    """A list that knows whether it is whole. If `partial` is true, `reason` says what it lacks."""

    status: Status = "ok"
    reason = ""

    @property
    def partial(self) -> bool:
        return self.status != "ok"

    def __repr__(self) -> str:
        return super().__repr__() + (f" (partial: {self.reason})" if self.partial else "")


def checked(items: Iterable[T], status: Status, reason: str) -> Results[T]:
    """Warns of a partial answer, and raises for one that says nothing."""
    if status == "unavailable":
        raise UnavailableError(f"memrt has no answer: {reason}")
    if status == "partial" and not _MODELS_OFF.fullmatch(reason):
        warnings.warn(f"memrt's answer is partial: {reason}", PartialAnswerWarning, stacklevel=3)
    results = Results(items)
    results.status, results.reason = status, reason
    return results


@dataclass(frozen=True)
class _Memory:
    id: str
    text: str
    """The content as it was given, less any secrets."""
    role: str | None
    """user, assistant or tool, and None for a fact or a note."""
    session_id: str | None
    metadata: dict[str, Any]
    timestamp: datetime


def _shared(raw: types.UserMemory | types.MemoryHit) -> tuple[str, str, str | None, str | None, dict[str, Any], datetime]:
    said_at = datetime.fromisoformat(raw["timestamp"])
    return raw["id"], raw["text"], raw.get("role"), raw.get("session_id"), raw.get("metadata", {}), said_at


@dataclass(frozen=True)
class Record(_Memory):
    """One thing that is remembered of a user: a message, a fact or a note."""

    state: str
    """current, unless it has been replaced or withdrawn, or is a fact in dispute."""
    raw: types.UserMemory = field(repr=False)

    @classmethod
    def of(cls, raw: types.UserMemory) -> Self:
        return cls(*_shared(raw), raw["state"], raw)


@dataclass(frozen=True)
class Hit(_Memory):
    """A memory that a search found."""

    relevance: float
    """From 0 to 1, and comparable between questions."""
    outdated_by: str | None
    """The id of a later memory that seems to replace it."""
    raw: types.MemoryHit = field(repr=False)

    @classmethod
    def of(cls, raw: types.MemoryHit) -> Self:
        return cls(*_shared(raw), raw.get("relevance", 0.0), raw.get("outdated_by"), raw)


@dataclass(frozen=True)
class History:
    """A memory's past, and what it rests on."""

    versions: Results[Record]
    """The memory as it was added, and then each correction or retraction."""
    sources: list[Record]
    """The memories that those were made from, such as the message behind a fact."""
