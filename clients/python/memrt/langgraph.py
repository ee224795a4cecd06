"""A LangGraph store that searches by meaning with no embedding service, and really erases.

Each put is a node whose entity names the item, so a later put replaces it in searches and the past is kept. With it goes
a small event for each prefix of its namespace, which lists the item there and is erased with it.
"""

import hashlib
import itertools
import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
    validate_op_namespace,
)

from . import types
from ._client import named_user
from ._events import newest_first
from ._langgraph_filter import fits, matches
from ._memory import AsyncMemory, Memory
from .errors import NotFoundError
from .results import checked

Namespace = tuple[str, ...]

_NODE, _LISTING = "prime.node.created", "langgraph.item.listed"
# Not a name that a person could sign up with, and so read or erase the items of all the others.
_OWN_USER = "memrt:langgraph store"
_FORMAT = 1
_MAX_HITS = 1000
_PUTS_IN_A_BATCH = 200


class MemrtStore(BaseStore):
    """Keeps its items in the space of `user_id`, so `delete_all` of that user erases the whole store.

    `fields` are the paths in a value that a query searches, unless a put has its own `index`. Values come back
    exactly as they were put. Items do not expire.
    """

    def __init__(self, memory: Memory | AsyncMemory, *, user_id: str = _OWN_USER, fields: Sequence[str] = ("$",)) -> None:
        self._client, self._user_id, self._fields = memory._client, named_user(user_id), fields
        self._api = self._client.api(user_id, repeatable=True)  # Every event that it appends has an id.

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads come before writes, and an item's last put wins."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = [self._read(op) for op in ops]
        puts = {_entity(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}
        writes = [self._events(entity, op) for entity, op in puts.items() if op.value is not None]
        for start in range(0, len(writes), _PUTS_IN_A_BATCH):
            self._api.append_batch({"events": [event for events in writes[start : start + _PUTS_IN_A_BATCH] for event in events]})
        for entity, op in puts.items():
            if op.value is None and (latest := self._latest(entity)):
                self._api.delete_memory(latest["id"], user_id=self._user_id)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await self._client.run(lambda: self.batch(ops))

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                return self._item(_entity(op.namespace, op.key))
            case SearchOp():
                return list(itertools.islice(self._search(op), op.offset, op.offset + op.limit))
            case ListNamespacesOp():
                return self._namespaces(op)[op.offset : op.offset + op.limit]
            case PutOp():
                return None
        raise ValueError(f"a {type(op).__name__} is no operation of a store")

    def _events(self, entity: str, op: PutOp) -> list[types.NewEvent]:
        if op.ttl is not None:
            raise NotImplementedError("items of a MemrtStore do not expire: put them with no ttl")
        paths = self._fields if op.index is None else op.index or ()
        value, put_id = dict(op.value or {}), uuid.uuid4().hex
        name = {"format": _FORMAT, "namespace": op.namespace, "key": op.key}
        prefixes = [_prefix(op.namespace[:length]) for length in range(len(op.namespace) + 1)]
        searched = {"texts": [text for path in paths for text in get_text_at_path(value, path)]}
        node = {"id": entity.rpartition(":")[2], "node_type": "langgraph", "properties": searched, "value": value, **name}
        events: list[types.NewEvent] = [
            {"id": put_id, "event_type": _NODE, "entity_id": entity, "payload": node, "metadata": {"langgraph": prefixes}}
        ]
        for place, prefix in enumerate(prefixes):
            source = {"derived_from": [put_id]}
            events.append(
                {"id": f"{put_id}-{place}", "event_type": _LISTING, "entity_id": prefix, "payload": name, "metadata": source}
            )
        return events

    def _latest(self, entity: str) -> types.Event | None:
        return next(newest_first(self._api, entity, [_NODE], expected=1), None)

    def _item(self, entity: str) -> Item | None:
        page = self._api.list_events(entity_id=entity, event_type=[_NODE], limit=1)
        first = next(iter(checked(page["events"] or (), page["status"], page.get("reason", ""))), None)
        latest = self._latest(entity) if page["more"] else first
        if first is None or latest is None:
            return None
        payload = latest["payload"]
        return Item(
            value=payload["value"],
            key=payload["key"],
            namespace=tuple(payload["namespace"]),
            created_at=datetime.fromisoformat(first["timestamp"]),
            updated_at=datetime.fromisoformat(latest["timestamp"]),
        )

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        """Yields what a query ranks, and then the rest from the latest put, with no score."""
        wanted = None if op.filter else op.offset + op.limit
        ranked = self._ranked(op.query, op.namespace_prefix, wanted) if op.query and op.query.strip() else ()
        listed = ((_entity(namespace, key), None) for namespace, key in self._listed(op.namespace_prefix, wanted))
        seen = set()
        for entity, score in itertools.chain(ranked, listed):
            item = None if entity in seen else self._item(entity)
            seen.add(entity)
            if item and fits(item.value, op.filter or {}):
                yield SearchItem(item.namespace, item.key, item.value, item.created_at, item.updated_at, score)

    def _ranked(self, query: str, prefix: Namespace, wanted: int | None) -> Iterator[tuple[str, float | None]]:
        limit, within = min(wanted or _MAX_HITS, _MAX_HITS), {"langgraph": _prefix(prefix)}
        found = self._api.search_memories(
            {"user_id": self._user_id, "query": query, "filters": within, "limit": limit, "min_relevance": 0}
        )
        for hit in checked(found["hits"], found["status"], found.get("reason", "")):
            yield hit["entity_id"], hit.get("relevance", 0.0)
            for copy in hit.get("copies") or ():  # Items with the same text share a hit.
                try:
                    yield self._api.get_event(copy)["entity_id"], hit.get("relevance", 0.0)
                except NotFoundError:  # It has just been deleted.
                    continue

    def _listed(self, prefix: Namespace, wanted: int | None = None) -> Iterator[tuple[Namespace, str]]:
        for event in newest_first(self._api, _prefix(prefix), [_LISTING], expected=wanted):
            yield tuple(event["payload"]["namespace"]), event["payload"]["key"]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        pattern = next((condition.path for condition in conditions if condition.match_type == "prefix"), ())
        used = {namespace for namespace, _ in self._listed(tuple(itertools.takewhile(lambda label: label != "*", pattern)))}
        return sorted({namespace[: op.max_depth] for namespace in used if all(matches(namespace, c) for c in conditions)})


def _digest(*names: object) -> str:
    """Names may be longer than an entity's id."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:32]


def _entity(namespace: Namespace, key: str) -> str:
    return f"node:langgraph:{_digest(namespace, key)}"


def _prefix(namespace: Namespace) -> str:
    return f"langgraph:{_digest(namespace)}"
