"""Times a search through each face of the client, beside a bare request. bench/clients.go runs it.

call.py URL REQUEST ROUNDS
"""

import asyncio
import http.client
import json
import sys
import time
from collections.abc import Awaitable, Callable

from memrt import AsyncMemory, Hit, Memory

url, body, rounds = sys.argv[1], sys.argv[2].encode(), int(sys.argv[3])
request, connection, blocking = json.loads(body), http.client.HTTPConnection(url.removeprefix("http://")), Memory(url=url)


async def bare() -> bytes:
    connection.request("POST", "/api/v1/memories/search", body)
    return connection.getresponse().read()


async def sync_search() -> list[Hit]:
    return blocking.search(**request)


async def timed(call: Callable[[], Awaitable[object]], seconds: list[float]) -> object:
    start = time.perf_counter()
    answer = await call()
    seconds.append(time.perf_counter() - start)
    return answer


async def compare(name: str, search: Callable[[], Awaitable[list[Hit]]]) -> None:
    best = json.loads(await bare())["hits"][0]["id"]
    seconds: dict[str, list[float]] = {"client": [], "bare": []}
    for turn in range(rounds):
        if turn % 2:
            await timed(bare, seconds["bare"])
        hits = await timed(search, seconds["client"])
        assert isinstance(hits, list) and hits[0].id == best
        if not turn % 2:
            await timed(bare, seconds["bare"])
    print(json.dumps({"name": name, **seconds}))


async def main() -> None:
    await compare("The Python client", sync_search)
    async with AsyncMemory(url=url) as m:
        await compare("The async Python client", lambda: m.search(**request))


asyncio.run(main())
