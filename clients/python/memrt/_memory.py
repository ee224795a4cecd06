"""The two faces of a memory."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ._calls import Calls
from ._client import DEFAULT_TIMEOUT_SECONDS, Client, Path, named_user
from .api import Api, AsyncApi

P = ParamSpec("P")
T = TypeVar("T")


class Memory(Calls):
    """The memories of an application's users. One object serves any number of threads, and survives a fork.

    `Memory("./data")` starts or joins that directory's private daemon, which stops when the last program has left it.
    `Memory(url=..., token=...)` uses a server, and the token is `$MEMRT_TOKEN` by default.
    `timeout` is the seconds to wait for an answer. `api` has a method for every operation of the HTTP API.
    """

    def __init__(
        self,
        path: Path | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        tenant: str | None = None,
        ca_file: Path | None = None,
        timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
    ) -> None:
        super().__init__(Client(path, url, token, tenant, ca_file, timeout))
        self.api: Api = self._api
        self._client.start()

    def api_for(self, user_id: str) -> Api:
        """Returns the whole API, pointed at one user's space."""
        return self._client.api(named_user(user_id))

    def close(self) -> None:
        """Leaves the daemon. If no other program uses it, it has stopped when this returns."""
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _awaitable(call: Callable[Concatenate[Calls, P], T]) -> "Callable[Concatenate[AsyncMemory, P], Coroutine[Any, Any, T]]":
    @functools.wraps(call)
    async def method(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._client.run(lambda: call(self._calls, *args, **kwargs))

    return method


class AsyncMemory:
    """`Memory` for asyncio. It reaches the daemon on entry, or at its first call. A cancelled call may still take effect."""

    def __init__(
        self,
        path: Path | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        tenant: str | None = None,
        ca_file: Path | None = None,
        timeout: float | None = DEFAULT_TIMEOUT_SECONDS,
    ) -> None:
        self._client = Client(path, url, token, tenant, ca_file, timeout)
        self._calls = Calls(self._client)
        self.api: AsyncApi = self._client.async_api()

    add = _awaitable(Calls.add)
    search = _awaitable(Calls.search)
    get_all = _awaitable(Calls.get_all)
    get = _awaitable(Calls.get)
    update = _awaitable(Calls.update)
    history = _awaitable(Calls.history)
    delete = _awaitable(Calls.delete)
    delete_all = _awaitable(Calls.delete_all)
    users = _awaitable(Calls.users)

    def api_for(self, user_id: str) -> AsyncApi:
        """Returns the whole API, pointed at one user's space."""
        return self._client.async_api(named_user(user_id))

    async def close(self) -> None:
        """Leaves the daemon. If no other program uses it, it has stopped when this returns."""
        await self._client.run(self._client.close)

    async def __aenter__(self) -> Self:
        await self._client.run(self._client.start)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
