import asyncio
import datetime
import inspect
import warnings
from pathlib import Path

import pytest
from conftest import Server
from openai.types.chat import ChatCompletionMessage

from memrt import AsyncMemory, InvalidError, Memory, NotFoundError, PartialAnswerWarning, _calls
from memrt.api import ROUTES


def test_a_memory_is_added_found_corrected_traced_and_erased(m: Memory, user: str) -> None:
    said_at = datetime.datetime(2024, 5, 8, 13, 56, tzinfo=datetime.UTC)
    message = {"role": "user", "content": "I live in Lisbon ☀", "timestamp": said_at}
    (first,) = m.add([message], user_id=user, session_id="s", metadata={"topic": "home"})["ids"]
    m.add("My sister lives in Lisbon too", user_id=user)

    (hit,) = m.search("Lisbon", user_id=user, filters={"topic": "home"}, since=datetime.date(2024, 1, 1))
    assert (hit.id, hit.text, hit.role, hit.session_id) == (first, "I live in Lisbon ☀", "user", "s")
    assert (hit.metadata, hit.timestamp) == ({"topic": "home"}, said_at)
    assert m.search("Lisbon", user_id=user + "2") == []
    assert user in m.users()

    assert m.update(first, "I live in Porto", user_id=user).text == m.get(first, user_id=user).text == "I live in Porto"
    assert [version.state for version in m.history(first, user_id=user).versions] == ["superseded", "current"]
    assert [past.id for past in m.search("Lisbon", user_id=user, as_of=hit.raw["offset"])] == [first]
    assert [past.id for past in m.get_all(user_id=user, as_of=hit.raw["offset"])] == [first]

    assert m.delete(first, user_id=user)["events"] == 2
    with pytest.raises(NotFoundError):
        m.get(first, user_id=user)
    assert m.delete_all(user_id=user)["receipt"]
    assert m.get_all(user_id=user) == []
    assert user not in m.users()


def test_a_conversation_grows_and_takes_a_model_apis_objects(m: Memory, user: str) -> None:
    messages: list[object] = [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]
    m.add(messages, user_id=user, session_id="s")
    messages.append(ChatCompletionMessage(role="assistant", content="Good day"))
    assert m.add(messages, user_id=user, session_id="s")["duplicates"] == 1
    assert [(record.role, record.text) for record in m.get_all(user_id=user)] == [("user", "Hello"), ("assistant", "Good day")]


def test_lists_follow_their_pages(m: Memory, user: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_calls, "_PAGE", 2)
    texts = [f"note {number}" for number in range(5)]
    m.add([{"role": "user", "content": text} for text in texts], user_id=user)
    for text in texts:
        m.add(text, user_id=user + text)
    assert [record.text for record in m.get_all(user_id=user)] == texts
    assert [name for name in m.users() if name.startswith(user)] == [user, *(user + text for text in texts)]


@pytest.mark.parametrize("nobody", ["", " ", None])
def test_no_user_never_means_everyone(m: Memory, nobody: str) -> None:
    for call in (
        lambda: m.add("x", user_id=nobody),
        lambda: m.search("x", user_id=nobody),
        lambda: m.get_all(user_id=nobody),
        lambda: m.delete_all(user_id=nobody),
        lambda: m.api_for(nobody).list_events(),
    ):
        with pytest.raises(InvalidError, match="user_id"):
            call()


@pytest.mark.parametrize("nothing", ["", None, []])
def test_no_session_never_erases_the_user(m: Memory, user: str, nothing: str) -> None:
    m.add("I live in Lisbon", user_id=user, session_id="s")
    with pytest.raises(InvalidError, match="session_id"):
        m.delete_all(user_id=user, session_id=nothing)
    assert m.delete_all(user_id=user, session_id="s")["events"] == 1


def test_a_partial_answer_is_visible(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("MEMRT_EMBEDDER", "local")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no models"))
    with Memory(tmp_path / "data") as m:
        m.add("I live in Lisbon", user_id="ana")
        with pytest.warns(PartialAnswerWarning, match="vector") as caught:
            hits = m.search("Lisbon", user_id="ana")
    assert (len(hits), hits.partial, caught[0].filename) == (1, True, __file__)
    assert hits.reason in repr(hits)


def test_a_model_that_is_turned_off_shows_without_a_warning(m: Memory, user: str) -> None:
    m.add("I live in Lisbon", user_id=user)
    with warnings.catch_warnings(action="error"):
        assert m.search("Lisbon", user_id=user).partial
        assert m.search("Lisbon", user_id=user, rerank=True).partial
        assert not m.get_all(user_id=user).partial


def test_the_whole_api_is_in_reach(tmp_path: Path) -> None:
    with Memory(tmp_path, tenant=" odd\ntenant ") as m, Memory(tmp_path) as default:
        documented = {operation["operationId"] for path in m.api.openapi()["paths"].values() for operation in path.values()}
        assert documented == set(ROUTES)
        for odd in "..", "query", "=a/b c", "é?#":
            m.api.append_event({"id": odd, "event_type": "tick", "entity_id": "clock"})
            assert m.api.get_event(odd)["tenant_id"] == " odd\ntenant "
        assert m.api.list_events(event_type=["tick", "tock"], reverse=True, limit=1)["count"] == 1
        assert default.api.list_events()["count"] == m.api_for("ana").list_events()["count"] == 0
        assert "memrt_" in m.api.metrics()


def test_async_has_the_same_calls(server: Server, token: str, user: str) -> None:
    def calls(face: type) -> dict[str, list[str]]:
        return {name: list(inspect.signature(call).parameters) for name, call in inspect.getmembers(face) if name[0] != "_"}

    async def main() -> None:
        async with AsyncMemory(url=server.url, token=token) as m:
            # This waits in the server for the writes, so they must run beside it.
            follower = asyncio.create_task(m.api_for(user).list_events(wait="60s"))
            await asyncio.gather(*(m.add(f"note {number}", user_id=user) for number in range(20)))
            assert (await follower)["count"] > 0
            assert len(await m.get_all(user_id=user)) == 20
            with pytest.raises(NotFoundError):
                await m.get("missing", user_id=user)

    assert calls(AsyncMemory) == calls(Memory)
    asyncio.run(main())
