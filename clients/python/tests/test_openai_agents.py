import asyncio
import runpy
from pathlib import Path
from typing import Any

import pytest
from agents import Agent, Runner, SQLiteSession, function_tool
from agents.memory import Session, SessionSettings
from agents.testing import ScriptedModel, assistant_message, function_call
from conftest import Proxy, Server, new_word, stored

from memrt import InvalidError, Memory, OutcomeUnknownError
from memrt.openai_agents import MemrtSession


def says(text: str) -> Any:
    return {"role": "user", "content": text}


@function_tool
def menu() -> str:
    """Lists today's starters."""
    return "prawns, soup"


def test_the_model_is_sent_what_the_sdks_own_session_sends(m: Memory, user: str) -> None:
    async def converse(session: Session) -> object:
        steps = [[assistant_message("Noted")], [function_call("menu", {}, call_id="1")], [assistant_message("Take the soup")]]
        model = ScriptedModel(steps)
        agent = Agent(name="Cook", model=model, tools=[menu])
        await Runner.run(agent, "I am allergic to shellfish", session=session)
        await Runner.run(agent, "Suggest a starter", session=session)
        return [call.input for call in model.calls], [await session.get_items(limit) for limit in (None, 0, 1, 4, 99)]

    session = MemrtSession("chat", m, user_id=user)
    assert isinstance(session, Session)
    assert asyncio.run(converse(session)) == asyncio.run(converse(SQLiteSession("chat")))
    (hit,) = m.search("shellfish", user_id=user, limit=1)
    assert (hit.text, hit.role, hit.session_id) == ("I am allergic to shellfish", "user", "chat")


def test_items_are_exact_and_private_and_really_erased(m: Memory, server: Server, user: str) -> None:
    async def main() -> None:
        first, last, secret = new_word(), new_word(), "ghp_" + "a1B2" * 9
        picture: Any = {"role": "user", "content": [{"type": "input_image", "image_url": "data:,"}]}
        items = [says(first), says("yes"), says("yes"), says(f"my token is {secret}"), picture, says(last)]
        session, other = MemrtSession("chat", m, user_id=user), MemrtSession("other", m, user_id=user)
        await session.add_items(items)
        await session.add_items([])
        await other.add_items([says("elsewhere")])
        assert await session.get_items() == items
        assert await MemrtSession("chat", m, user_id=user, session_settings=SessionSettings(limit=2)).get_items() == items[-2:]
        assert await MemrtSession("chat", m, user_id=user + "2").get_items() == []
        assert secret not in m.search("my token", user_id=user)[0].text

        assert await session.pop_item() == items[-1]
        assert await session.pop_item() == picture
        assert (stored(server.directory, first), stored(server.directory, last)) == (True, False)
        await session.clear_session()
        assert not stored(server.directory, first)
        assert await session.pop_item() is None
        await session.add_items(items)
        assert (await session.get_items(), await other.get_items()) == (items, [says("elsewhere")])
        m.delete_all(user_id=user)
        assert await other.get_items() == []

    asyncio.run(main())


def test_no_item_is_popped_twice_or_lost_to_a_retry(proxy: Proxy, token: str, user: str) -> None:
    async def main() -> None:
        session = MemrtSession("chat", Memory(url=proxy.url, token=token), user_id=user)
        items = [says(str(number)) for number in range(6)]
        proxy.lose = 1
        await session.add_items(items)
        assert sorted(await asyncio.gather(*(session.pop_item() for _ in range(4))), key=repr) == items[2:]
        proxy.lose = 1
        with pytest.raises(OutcomeUnknownError):
            await session.pop_item()
        assert await session.get_items() == items[:1]

    asyncio.run(main())


def test_a_session_with_no_id_cannot_clear_the_user(m: Memory, user: str) -> None:
    with pytest.raises(InvalidError, match="session_id"):
        MemrtSession(None, m, user_id=user)  # type: ignore[arg-type]


def test_the_example(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> None:
    example = runpy.run_path(str(Path(__file__).parent.parent / "examples/openai_agents_session.py"))
    monkeypatch.chdir(tmp_path)
    model = ScriptedModel([[assistant_message("Noted")], [assistant_message("Take the soup")]])
    asyncio.run(example["main"](Agent(name="Cook", model=model)))
    assert capsys.readouterr().out == "Take the soup\nI am allergic to shellfish\n"
