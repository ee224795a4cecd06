import datetime
import pickle
import socket
import subprocess
import traceback
from pathlib import Path
from typing import Any

import pytest
from conftest import Proxy, Server

import memrt
from memrt import Memory, _transport


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_transport, "_PAUSES_SECONDS", (0.001,) * 3)


def test_errors_are_typed(m: Memory, server: Server, user: str) -> None:
    with pytest.raises(memrt.InvalidError, match=r"messages\[0\].role") as caught:
        m.add([{"role": "wizard", "content": "x"}], user_id=user)
    assert pickle.loads(pickle.dumps(caught.value)).problem["status"] == 400
    with pytest.raises(memrt.TooLargeError):
        m.add("x" * (40 << 20), user_id=user)
    with pytest.raises(memrt.UnauthenticatedError):
        Memory(url=server.url, token="wrong").users()
    with pytest.raises(memrt.ForbiddenError):
        Memory(url=server.url, token=server.token("read")).add("x", user_id=user)
    m.add("one", user_id=user, idempotency_key="key")
    with pytest.raises(memrt.ConflictError):
        m.add("another", user_id=user, idempotency_key="key")
    m.close()
    with pytest.raises(memrt.MemrtError, match="closed"):
        m.users()


@pytest.mark.parametrize("value", [float("nan"), "\ud800", object(), datetime.datetime.fromisoformat("2024-05-08T13:56")])
def test_what_is_not_json_is_refused(m: Memory, value: object) -> None:
    with pytest.raises(memrt.InvalidError, match="cannot be sent"):
        m.add("x", user_id="ana", metadata={"value": value})


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"path": ""},
        {"path": "http://127.0.0.1:1"},
        {"path": "data", "url": "http://127.0.0.1:1"},
        {"url": "127.0.0.1:1"},
        {"url": "https://127.0.0.1:1", "ca_file": "missing.pem"},
        {"url": "http://ana:hunter2@127.0.0.1:1"},
        {"url": "http://127.0.0.1:1", "token": "hunter2\n"},
    ],
)
def test_a_wrong_place_is_refused(arguments: dict[str, Any]) -> None:
    with pytest.raises(memrt.InvalidError) as caught:
        Memory(**arguments)
    assert "hunter2" not in str(caught.value)


def test_the_token_is_never_shown(server: Server) -> None:
    secret = server.token("read")
    m = Memory(url=server.url, token=secret)
    with pytest.raises(memrt.ForbiddenError) as caught:
        m.add("x", user_id="ana")
    assert secret not in repr((m, vars(m), caught.value, caught.value.problem, traceback.format_exception(caught.value)))


def test_an_add_whose_answer_is_lost_is_stored_once(m: Memory, proxy: Proxy, token: str, user: str) -> None:
    proxy.lose = 2
    added = Memory(url=proxy.url, token=token).add("I live in Lisbon", user_id=user)
    assert proxy.requests == 3
    assert [record.id for record in m.get_all(user_id=user)] == added["ids"]
    assert len(added["ids"]) == 1


def test_a_write_that_could_double_is_not_sent_again(proxy: Proxy, token: str, user: str) -> None:
    api = Memory(url=proxy.url, token=token).api_for(user)
    proxy.lose = 2
    with pytest.raises(memrt.OutcomeUnknownError):
        api.append_batch({"events": [{"event_type": "tick", "entity_id": "clock"}]})
    with pytest.raises(memrt.OutcomeUnknownError):
        api.remember({"text": "once"})
    assert api.list_events()["count"] == 2


def test_no_server_and_a_silent_one() -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent, socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(memrt.UnavailableError, match="cannot reach"):
            Memory(url=f"http://127.0.0.1:{unheard.getsockname()[1]}").users()
        with pytest.raises(memrt.OutcomeUnknownError, match="timed out"):
            Memory(url=f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.05).users()


def test_tls_and_a_rate_limit(tmp_path: Path) -> None:
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    with Server(tmp_path / "data", "--tls-cert", certificate, "--tls-key", key) as server, Memory(server.directory) as owner:
        token = server.token("read,write")
        with pytest.raises(memrt.UnavailableError, match="certificate"):
            Memory(url=server.url, token=token).users()
        owner.api.set_limits({"requests_per_second": 1, "burst": 1})
        with Memory(url=server.url, token=token, ca_file=certificate) as m:
            assert m.users() == m.users() == []  # The second waits as long as it is told to.
            owner.api.set_limits({"requests_per_second": 0.001, "burst": 1})
            with pytest.raises(memrt.RateLimitedError):
                m.users()
                m.users()
