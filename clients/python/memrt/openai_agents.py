"""A session for the OpenAI Agents SDK, whose messages are also the user's memories."""

import itertools
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from agents import TResponseInputItem
from agents.memory import SessionSettings, await_session_mutation, resolve_session_limit

from . import types
from ._client import named, named_user
from ._events import newest_first
from ._memory import AsyncMemory, Memory

# A message is stored as the memories routes store one, so that a search finds it. Each event has its exact item.
_MESSAGE, _OTHER = "agent.message.recorded", "openai_agents.item.recorded"
_ORIGINS = {"user": "user", "assistant": "agent"}
_FORMAT = 1


class MemrtSession:
    """One conversation of one user. It implements `agents.memory.Session`.

    Items come back exactly as they were added, secrets included, since the model is sent them again.
    `pop_item` and `clear_session` erase for good, and so does deleting the user.
    """

    def __init__(
        self, session_id: str, memory: Memory | AsyncMemory, *, user_id: str, session_settings: SessionSettings | None = None
    ) -> None:
        self.session_id = named("session_id", session_id)
        self.session_settings = session_settings
        self._client, self._user_id = memory._client, named_user(user_id)
        self._entity = f"openai-agents:{session_id}"

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """Returns the latest `limit` items, or all, oldest first."""
        count = resolve_session_limit(limit, self.session_settings)
        events = await self._client.run(lambda: list(self._latest(count)))
        return [event["payload"]["item"] for event in reversed(events)]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Stores all of the items, or none."""
        if items:
            batch: types.Batch = {"events": [self._event(item) for item in items]}
            api = self._client.api(self._user_id, repeatable=True)
            await await_session_mutation(self._client.run(lambda: api.append_batch(batch)))

    async def pop_item(self) -> TResponseInputItem | None:
        """Erases the latest item and returns it. Two callers never get the same one."""
        return await await_session_mutation(self._client.run(self._pop))

    async def clear_session(self) -> None:
        """Erases the conversation, with all that was derived from it."""
        api = self._client.api()
        await await_session_mutation(
            self._client.run(lambda: api.delete_memories(user_id=self._user_id, session_id=self.session_id))
        )

    def _latest(self, count: int | None) -> Iterator[types.Event]:
        events = newest_first(self._client.api(self._user_id), self._entity, [_MESSAGE, _OTHER], expected=count)
        return itertools.islice(events, None if count is None else max(count, 0))

    def _pop(self) -> TResponseInputItem | None:
        # After a retry, an erasure of nothing could not tell this caller's first try from another caller.
        once = self._client.api(repeatable=False)
        while event := next(self._latest(1), None):
            if once.delete_memory(event["id"], user_id=self._user_id)["events"]:
                item: TResponseInputItem = event["payload"]["item"]
                return item
        return None

    def _event(self, item: Mapping[str, Any]) -> types.NewEvent:
        kind, payload, metadata = _OTHER, {"format": _FORMAT, "item": item}, {"session_id": self.session_id}
        if item.get("role") in _ORIGINS and (text := _text(item.get("content"))):
            kind = _MESSAGE
            payload |= {"speaker": item["role"], "text": text}
            metadata["origin"] = _ORIGINS[item["role"]]
        return {"id": uuid.uuid4().hex, "event_type": kind, "entity_id": self._entity, "payload": payload, "metadata": metadata}


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if part.get("text"))
