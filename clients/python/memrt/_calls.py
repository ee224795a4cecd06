"""The calls on a user's memory, written once for the sync and the async face."""

import uuid
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from types import EllipsisType
from typing import Any, cast

from . import types
from ._client import Client, named, named_user
from .results import History, Hit, Record, Results, checked

_PAGE = 1000


def _given(**fields: object) -> Any:
    return {name: value for name, value in fields.items() if value is not None}


class Calls:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._api = client.api()

    def add(
        self,
        messages: str | Sequence[object],
        *,
        user_id: str,
        session_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
    ) -> types.AddedMemories:
        """Remembers a string that the user said, or messages as a model's API takes or returns them.

        With a `session_id`, a conversation may be sent again as it grows, and only its new turns are stored.
        The client's own retries store nothing twice. Give an `idempotency_key` to make yours as safe.
        """
        body = _given(
            user_id=named_user(user_id),
            messages=messages,
            session_id=session_id,
            metadata=metadata,
            idempotency_key=idempotency_key or uuid.uuid4().hex,
        )
        return self._client.api(repeatable=True).add_memories(body)

    def search(
        self,
        query: str,
        *,
        user_id: str,
        limit: int | None = None,
        filters: Mapping[str, Any] | None = None,
        min_relevance: float | None = None,
        session_id: str | None = None,
        as_of: int | str | date | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        time_zone: str | None = None,
        rerank: bool | None = None,
    ) -> Results[Hit]:
        """Returns the user's memories that bear on a question, best first. An unrelated question gets none.

        `filters` match metadata. `as_of` asks about the past, and `since` and `until` bound when a thing was said.
        """
        found = self._api.search_memories(
            _given(
                user_id=named_user(user_id),
                query=query,
                limit=limit,
                filters=filters,
                min_relevance=min_relevance,
                session_id=session_id,
                as_of=as_of,
                since=since,
                until=until,
                time_zone=time_zone,
                rerank=rerank,
            )
        )
        return checked(map(Hit.of, found["hits"]), found["status"], found.get("reason", ""))

    def get_all(
        self, *, user_id: str, session_id: str | None = None, as_of: int | str | datetime | None = None
    ) -> Results[Record]:
        """Returns all of the user's memories, oldest first."""
        pages: list[types.UserMemories] = []
        while not pages or pages[-1].get("cursor"):
            cursor = pages[-1]["cursor"] if pages else None
            pages.append(
                self._api.list_user_memories(
                    user_id=named_user(user_id), session_id=session_id, as_of=cast(str, as_of), cursor=cursor, limit=_PAGE
                )
            )
        worst = next((page for page in pages if page["status"] != "ok"), pages[0])
        return checked((Record.of(raw) for page in pages for raw in page["memories"]), worst["status"], worst.get("reason", ""))

    def get(self, memory_id: str, *, user_id: str) -> Record:
        """Returns the latest version of a memory, or raises NotFoundError."""
        return Record.of(self._api.get_memory(memory_id, user_id=named_user(user_id)))

    def update(self, memory_id: str, text: str, *, user_id: str) -> Record:
        """Gives a memory new text. The old one leaves searches, and stays in the history."""
        return Record.of(self._api.correct_memory(memory_id, {"user_id": named_user(user_id), "text": text}))

    def history(self, memory_id: str, *, user_id: str) -> History:
        """Traces a memory through its versions to its sources."""
        past = self._api.memory_history(memory_id, user_id=named_user(user_id))
        versions = checked(map(Record.of, past["versions"]), past["status"], past.get("reason", ""))
        return History(versions, [Record.of(raw) for raw in past["sources"]])

    def delete(self, memory_id: str, *, user_id: str) -> types.Forgotten:
        """Erases a memory for good, with all its versions and whatever was derived from them."""
        return self._api.delete_memory(memory_id, user_id=named_user(user_id))

    def delete_all(self, *, user_id: str, session_id: str | EllipsisType = ...) -> types.Forgotten:
        """Erases a user for good, or with `session_id` one of their conversations. A `session_id` of None is refused."""
        session = None if session_id is ... else named("session_id", session_id)
        return self._api.delete_memories(user_id=named_user(user_id), session_id=session)

    def users(self) -> list[str]:
        """Returns the ids of the users who have memories."""
        pages = [self._api.list_users(limit=_PAGE)]
        while cursor := pages[-1].get("cursor"):
            pages.append(self._api.list_users(limit=_PAGE, cursor=cursor))
        return sorted(user["user_id"] for page in pages for user in page["users"])
