"""Reads an entity's events for the frameworks' adapters."""

from collections.abc import Iterator, Sequence

from . import types
from .api import Api
from .results import checked

_PAGE = 1000


def newest_first(api: Api, entity_id: str, event_types: Sequence[str], expected: int | None) -> Iterator[types.Event]:
    """Fetches pages as they are needed. `expected` is how many events the caller is likely to take."""
    cursor, limit = None, min(max(expected, 1), _PAGE) if expected is not None else _PAGE
    while True:
        page = api.list_events(entity_id=entity_id, event_type=event_types, reverse=True, cursor=cursor, limit=limit)
        yield from checked(page["events"] or (), page["status"], page.get("reason", ""))
        if not page["more"]:
            return
        cursor, limit = page["cursor"], _PAGE
