"""Real daemons on scratch directories, and a proxy that loses answers. .ci/clients runs these on the installed wheel."""

import http.client
import http.server
import json
import os
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import pytest

from memrt import Memory

for name in [name for name in os.environ if name.startswith(("MEMRT_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_"))]:
    del os.environ[name]
os.environ |= {"MEMRT_CONFIG": os.devnull, "MEMRT_EMBEDDER": "none", "OPENAI_AGENTS_DISABLE_TRACING": "1"}


def memrt(*arguments: str | Path) -> Any:
    return json.loads(subprocess.run(["memrt", *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout)


def daemons(directory: Path) -> list[int]:
    """Returns the processes that were started for a directory."""
    listing = subprocess.run(["ps", "-Aww", "-o", "pid=,args="], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [int(line.split()[0]) for line in listing.splitlines() if f"private-daemon --data={directory} " in line]


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def new_word() -> str:
    """Returns a random word, which is short enough for the log to store it unpacked."""
    return uuid.uuid4().hex[:12]


def stored(directory: Path, word: str) -> bool:
    """Whether the log's files have a word."""
    return any(word.encode() in file.read_bytes() for file in (directory / "log").glob("*.seg"))


class Server:
    """`memrt serve` on a free port."""

    def __init__(self, directory: Path, *flags: str | Path) -> None:
        command = ["memrt", "serve", "--data", directory, "--listen", "127.0.0.1:0", "--json", *flags]
        self.directory, self.process = directory, subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.url: str = next(line for line in self.process.stdout if '"url"' in line).split('"')[3]

    def token(self, rights: str) -> str:
        secret: str = memrt("token", "create", uuid.uuid4().hex, "--rights", rights, "--data", self.directory)["secret"]
        return secret

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with Server(tmp_path_factory.mktemp("served")) as started:
        yield started


@pytest.fixture(scope="session")
def token(server: Server) -> str:
    """An application's token, which is no admin's."""
    return server.token("read,write")


@pytest.fixture
def m(server: Server, token: str) -> Iterator[Memory]:
    with Memory(url=server.url, token=token) as memory:
        yield memory


@pytest.fixture
def user() -> str:
    return f"ana {uuid.uuid4().hex}/é%"


class Proxy(http.server.ThreadingHTTPServer):
    """Passes requests on to a server. It hangs up in place of the answers to the next `lose` writes."""

    def __init__(self, target: str) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target, self.url = target.removeprefix("http://"), f"http://127.0.0.1:{self.server_port}"
        self.lose = self.requests = 0


class _Relay(http.server.BaseHTTPRequestHandler):
    server: Proxy

    def relay(self) -> None:
        self.server.requests += 1
        onward = http.client.HTTPConnection(self.server.target)
        onward.request(self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))), dict(self.headers))
        answer = onward.getresponse()
        body = answer.read()
        onward.close()
        if self.server.lose and self.command != "GET":
            self.server.lose -= 1
            return
        self.send_response(answer.status)
        for header in "Memrt-Api", "Content-Type":
            self.send_header(header, answer.headers[header])
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = relay


@pytest.fixture
def proxy(server: Server) -> Iterator[Proxy]:
    with Proxy(server.url) as started:
        threading.Thread(target=started.serve_forever, args=(0.01,)).start()
        yield started
        started.shutdown()
