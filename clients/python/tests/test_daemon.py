import asyncio
import multiprocessing
import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import Server, daemons, eventually, memrt

from memrt import AsyncMemory, DaemonError, Memory


def worker(directory: Path, code: str) -> subprocess.Popen[str]:
    """Runs code in a process of its own, with the memory open as m."""
    program = f"import os, sys, memrt\nm = memrt.Memory(sys.argv[1])\n{code}"
    return subprocess.Popen(
        [sys.executable, "-W", "error", "-c", program, directory],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def ready(process: subprocess.Popen[str]) -> None:
    assert process.stdout
    assert process.stdout.readline() == "ready\n"


def count(m: Memory) -> int:
    return m.api_for("ana").list_events(limit=10_000)["count"]


WAIT = "print('ready', flush=True); sys.stdin.read()"


@pytest.mark.parametrize("name", ["data", "-é x/" + "long" * 40])
def test_it_is_private_and_gone_after_the_last_close(tmp_path: Path, name: str) -> None:
    directory = tmp_path / name
    with Memory(directory) as first:
        with Memory(directory) as second:
            second.add("I live in Lisbon", user_id="ana")
        assert "address" not in first.api.health()  # It has no port.
        assert daemons(directory) == [first.api.health()["pid"]]
        assert stat.S_IMODE(directory.stat().st_mode) == stat.S_IMODE((directory / "run").stat().st_mode) == 0o700
    assert daemons(directory) == []
    with Memory(directory) as later:
        assert count(later) == 1


def test_workers_that_come_and_go_lose_nothing(tmp_path: Path) -> None:
    code = "for _ in range(5):\n m.add('hello', user_id='ana'); m.close(); m = memrt.Memory(sys.argv[1])"
    workers = [worker(tmp_path, code) for _ in range(5)]
    assert [(each.communicate()[0], each.returncode) for each in workers] == [("", 0)] * 5
    eventually(lambda: not daemons(tmp_path))
    with Memory(tmp_path) as m:
        assert count(m) == 25


def test_a_program_that_never_closes_leaves_nothing(tmp_path: Path) -> None:
    assert worker(tmp_path, "m.add('hello', user_id='ana')").communicate()[0] == ""
    assert daemons(tmp_path) == []


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_it_outlives_its_starter_and_not_its_last_user(tmp_path: Path, ending: int) -> None:
    starter = worker(tmp_path, WAIT)
    ready(starter)
    (daemon,) = daemons(tmp_path)
    last = worker(tmp_path, "print('ready', flush=True); input(); print(m.api.health()['pid'], flush=True); input()")
    ready(last)
    os.killpg(starter.pid, ending)
    starter.communicate()  # The daemon does not hold its pipes either.

    assert last.stdin and last.stdout
    print(file=last.stdin, flush=True)
    assert int(last.stdout.readline()) == daemon
    last.kill()
    last.communicate()
    eventually(lambda: not daemons(tmp_path))


def test_threads_and_forks_share_one_object(tmp_path: Path) -> None:
    def add() -> None:
        with ThreadPoolExecutor(4) as threads:
            assert len({added["ids"][0] for added in threads.map(lambda _: m.add("hello", user_id="ana"), range(10))}) == 10
        asyncio.run(later.add("hello", user_id="ana"))

    def in_child() -> None:
        add()
        m.close()

    with Memory(tmp_path) as m:
        later, daemon = AsyncMemory(tmp_path), m.api.health()["pid"]
        add()
        children = [multiprocessing.get_context("fork").Process(target=in_child) for _ in range(3)]
        for child in children:
            child.start()
        add()
        for child in children:
            child.join()
        assert [child.exitcode for child in children] == [0] * 3
        assert (count(m), m.api.health()["pid"]) == (55, daemon)
        asyncio.run(later.close())


def test_a_forked_child_that_makes_no_call_keeps_nothing_alive(tmp_path: Path) -> None:
    parent = worker(tmp_path, f"if os.fork() == 0: {WAIT}; os._exit(0)\nos.wait()")
    ready(parent)
    parent.kill()
    eventually(lambda: not daemons(tmp_path))
    parent.communicate()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_daemon_that_dies_is_replaced(tmp_path: Path, ending: int) -> None:
    with Memory(tmp_path) as m:
        m.add("before", user_id="ana")
        os.kill(m.api.health()["pid"], ending)
        m.add("after", user_id="ana")
        assert count(m) == 2
    eventually(lambda: not daemons(tmp_path))


def test_the_daemon_of_a_deleted_directory_leaves_the_next_one_alone(tmp_path: Path) -> None:
    with Memory(tmp_path) as old:
        old.add("I live in Lisbon", user_id="ana")
        old.search("Lisbon", user_id="ana")
        shutil.rmtree(tmp_path)
        new = Memory(tmp_path)
        new.add("I live in Porto", user_id="ana")
        new.add("I like tea", user_id="ana")
    with new, Memory(tmp_path) as joined:
        assert joined.api.health()["pid"] == new.api.health()["pid"]
        os.kill(new.api.health()["pid"], signal.SIGKILL)  # A clean end would write over what the old one left.
    with Memory(tmp_path) as later:
        assert later.search("Lisbon", user_id="ana") == []
        assert [hit.text for hit in later.search("Porto", user_id="ana")] == ["I live in Porto"]
        assert memrt("verify", "--data", tmp_path)["ok"]


def test_commands_join_it_and_serve_takes_over(tmp_path: Path) -> None:
    with Memory(tmp_path) as m:
        m.add("before", user_id="ana")
        assert memrt("verify", "--data", tmp_path)["ok"]
        with Server(tmp_path) as server:
            m.add("during", user_id="ana")
            assert m.api.health()["pid"] == server.process.pid
            Memory(tmp_path).close()
        m.add("after", user_id="ana")
        assert count(m) == 3
    assert daemons(tmp_path) == []


def test_a_failure_to_start_names_its_cause(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "file").touch()
    with pytest.raises(DaemonError, match="not a directory"):
        Memory(tmp_path / "file")
    monkeypatch.setenv("MEMRT_EMBEDDER", "nonsense")
    with pytest.raises(DaemonError, match="MEMRT_EMBEDDER"):
        Memory(tmp_path)
    assert daemons(tmp_path) == []
