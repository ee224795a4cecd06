"""What the sync and async faces, and the frameworks' adapters, share."""

import asyncio
import os
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from . import _fork
from ._connections import Directory, Pool, Server
from ._transport import Request, Transport
from .api import Api, AsyncApi
from .errors import InvalidError

T = TypeVar("T")
Path = str | os.PathLike[str]

DEFAULT_TIMEOUT_SECONDS = 120.0
_MAX_ASYNC_CALLS = 64


class Client:
    def __init__(
        self,
        path: Path | None,
        url: str | None,
        token: str | None,
        tenant: str | None,
        ca_file: Path | None,
        timeout: float | None,
    ) -> None:
        if path and url is None and token is None and ca_file is None:
            if "://" in str(path):
                raise InvalidError("the first argument is a directory: give a server as url=")
            place: Server | Directory = Directory(path)
        elif url and path is None:
            place = Server(url, ca_file or os.environ.get("MEMRT_CA_FILE") or None)
            token = os.environ.get("MEMRT_TOKEN") if token is None else token
        else:
            raise InvalidError('give a directory, as in Memory("./data"), or else a url with any token and ca_file')
        self._pool = Pool(place, timeout)
        self._transport = Transport(self._pool, token, tenant)
        self._threads = _new_threads()
        _fork.watch(self)
        # This also runs at exit, perhaps before a handler of the program's that makes one more call.
        weakref.finalize(self, self._pool.release, False)

    def start(self) -> None:
        self._pool.place.start()

    def close(self) -> None:
        self._pool.release(for_good=True)

    def api(self, user_id: str | None = None, *, repeatable: bool | None = None) -> Api:
        """Returns the API, in a user's space if one is named. `repeatable` overrules what the routes say of retries."""

        def send(request: Request) -> object:
            if repeatable is not None:
                request = request._replace(route=request.route._replace(repeatable=repeatable))
            return self._transport.send(request, user_id)

        return Api(send)

    def async_api(self, user_id: str | None = None) -> AsyncApi:
        return AsyncApi(lambda request: self.run(lambda: self._transport.send(request, user_id)))

    async def run(self, work: Callable[[], T]) -> T:
        """Runs blocking work on this client's own threads, so that a slow call never holds up the loop's."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def after_fork(self) -> None:
        self._threads = _new_threads()


def _new_threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MAX_ASYNC_CALLS, thread_name_prefix="memrt")


def named(argument: str, name: object) -> str:
    """Refuses None or an empty list, which would stand for every user or session. The server judges any string."""
    if not isinstance(name, str):
        raise InvalidError(f"{argument} must be a string, not {type(name).__name__}")
    return name


def named_user(user_id: str) -> str:
    return named("user_id", user_id)
