import asyncio
import random
from typing import Any

import pytest
from conftest import Proxy, Server, new_word, stored
from langgraph.store.base import BaseStore, GetOp, InvalidNamespaceError, Item, PutOp
from langgraph.store.memory import InMemoryStore

from memrt import AsyncMemory, Memory, _events
from memrt.langgraph import MemrtStore

NAMESPACES = [("a",), ("a", "b"), ("a", "bc"), ("a", "b", "é/ x"), ("ab", "b")]
FILTERS: list[dict[str, Any] | None] = [
    None,
    {"n": 2},
    {"n": {"$gt": 1, "$lte": 3}},
    {"n": {"$ne": 2}, "tags": ["x"]},
    {"n": {"$eq": 0}},
    {"n": {"$gte": 2, "$lt": 3}},
    {"nested": {"on": True}},
    {"absent": None},
]


@pytest.fixture
def store(m: Memory, user: str) -> MemrtStore:
    return MemrtStore(m, user_id=user)


def plain(item: Item | None) -> object:
    return item and (item.namespace, item.key, item.value)


def everything(store: BaseStore, prefix: tuple[str, ...], wanted: dict[str, Any] | None) -> list[object]:
    items: list[Item] = []
    while page := store.search(prefix, filter=wanted, limit=3, offset=len(items)):
        items += page
    return sorted(map(plain, items), key=repr)


def test_it_answers_as_langgraphs_own_store_does(store: MemrtStore, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_events, "_PAGE", 4)
    model, pick = InMemoryStore(), random.Random(1)
    for _ in range(40):
        namespace, key = pick.choice(NAMESPACES), pick.choice(["k", "l", ""])
        value = {"n": pick.randrange(4), "tags": pick.choice([["x"], ["x", "y"]]), "nested": {"on": pick.random() < 0.5}}
        ops: list[GetOp | PutOp] = [PutOp(namespace, key, value if pick.random() < 0.8 else None), GetOp(namespace, key)]
        assert plain(store.batch(ops)[1]) == plain(model.batch(ops)[1])  # type: ignore[arg-type]
        assert plain(store.get(namespace, key)) == plain(model.get(namespace, key))
        prefix, wanted = pick.choice(NAMESPACES)[: pick.randrange(4)], pick.choice(FILTERS)
        assert everything(store, prefix, wanted) == everything(model, prefix, wanted)

    for namespace in NAMESPACES:
        for each in store, model:
            each.put(namespace, "k", {})
    listings: list[dict[str, Any]] = [
        {},
        {"prefix": ("a",)},
        {"prefix": ("*", "b")},
        {"prefix": ("a", "*"), "suffix": ("b",)},
        {"suffix": ("b", "*")},
        {"max_depth": 1},
        {"limit": 2, "offset": 1},
    ]
    for listing in listings:
        assert store.list_namespaces(**listing) == model.list_namespaces(**listing)


def test_a_query_ranks_current_items_within_a_namespace_and_filter(store: MemrtStore) -> None:
    store.put(("users", "ana"), "food", {"text": "likes pizza", "n": 1})
    created = store.get(("users", "ana"), "food")
    store.put(("users", "ana"), "food", {"text": "likes sushi", "n": 1})
    store.put(("users", "ana", "old"), "same", {"text": "likes sushi", "n": 1})
    store.put(("users", "ana"), "hidden", {"text": "sushi and pizza", "n": 2}, index=False)
    store.put(("users", "ana"), "titled", {"title": "pizza", "text": "sushi", "n": 2}, index=["title"])
    store.put(("users", "anabel"), "food", {"text": "likes sushi best", "n": 3})

    def ranked(query: str, *prefix: str, **options: Any) -> set[str]:
        return {item.key for item in store.search(prefix, query=query, **options) if item.score is not None}

    assert ranked("sushi", "users", "ana") == {"food", "same"}
    assert ranked("pizza") == {"titled"}
    assert [item.namespace for item in store.search((), query="sushi", filter={"n": 3}, limit=1)] == [("users", "anabel")]
    assert [item.score is None for item in store.search(("users", "ana"), query="sushi")] == [False, False, True, True]
    updated = store.get(("users", "ana"), "food")
    assert created and updated
    assert created.created_at == updated.created_at < updated.updated_at


def test_values_are_exact_and_a_delete_erases_every_version(store: MemrtStore, server: Server) -> None:
    old, new, label = (new_word() for _ in range(3))
    value = {"z": new, "password": "ghp_" + "a1B2" * 9, "big": 2**70, "real": 1.0, "text": "<private>x</private>"}
    store.put((label,), "key" * 500, {"z": old})
    store.put((label,), "key" * 500, value)
    item = store.get((label,), "key" * 500)
    assert item and repr(item.value) == repr(value)
    assert all(stored(server.directory, word) for word in (old, new, label))

    store.delete((label,), "key" * 500)
    store.delete((label,), "never there")
    assert not any(stored(server.directory, word) for word in (old, new, label))
    assert store.list_namespaces() == []


def test_it_works_async_and_a_retry_stores_one_version(proxy: Proxy, token: str, m: Memory, user: str) -> None:
    async def main() -> None:
        store = MemrtStore(AsyncMemory(url=proxy.url, token=token), user_id=user)
        proxy.lose = 1
        await store.aput(("a",), "k", {"n": 1})
        assert [item.value for item in await store.asearch(("a",))] == [{"n": 1}]

    asyncio.run(main())
    assert m.api_for(user).list_events(event_type=["prime.node.created"])["count"] == 1


def test_a_user_called_langgraph_does_not_have_the_store(m: Memory) -> None:
    store = MemrtStore(m)
    store.put(("users", "ana"), "food", {"text": "likes sushi"})
    assert m.search("sushi", user_id="langgraph") == []
    m.delete_all(user_id="langgraph")
    assert store.get(("users", "ana"), "food")


def test_what_it_cannot_do_is_refused(store: MemrtStore) -> None:
    with pytest.raises(NotImplementedError):
        store.batch([PutOp(("a",), "k", {}, ttl=5)])
    with pytest.raises(InvalidNamespaceError):
        store.batch([PutOp(("a.b",), "k", {})])
    store.put(("a",), "k", {"n": 1})
    with pytest.raises(ValueError, match=r"\$in"):
        store.search(("a",), filter={"n": {"$in": [1]}})
