"""Calls every tool of memrt with the official MCP client, which checks each result's schema.

The arguments are a URL, or a command that serves on stdio.
"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def use_every_tool(client):
    uncalled = {tool.name for tool in (await client.list_tools()).tools}

    async def call(name, **arguments):
        result = await client.call_tool(name, arguments)
        assert not result.is_error, (name, result.content)
        uncalled.discard(name)
        return result.structured_content

    ada = (await call("prime_add_node", type="person", properties={"name": "Ada", "domain": "staff"}))["entity_id"]
    cart = (await call("prime_add_node", type="service", properties={"name": "cart"}))["entity_id"]
    await call("prime_add_edge", source=ada, target=cart, relation="owns")
    await call("prime_embed", id=cart, text="shopping basket")
    assert [node["id"] for node in (await call("prime_recall", text="basket"))["nodes"]] == [cart, ada]
    assert (await call("prime_neighbors", node_id=cart))["nodes"][0]["properties"]["name"] == "Ada"
    assert len((await call("prime_shortest_path", **{"from": ada, "to": cart}))["path"]) == 2
    assert "staff" in (await call("prime_index"))["index"]
    assert "basket" in (await call("prime_context", query="basket"))["text"]
    assert (await call("prime_stats"))["total_edges"] == 1
    for node in (cart, ada):
        await call("prime_forget", node_id=node)
    assert (await call("prime_history", entity_id=cart))["events"][-1]["type"] == "prime.node.deleted"

    note = (await call("memrt_remember", text="Zürich deploys on Fridays"))["id"]
    fact = (await call("memrt_observe", entity_id="user:42", key="seats", value=3))["id"]
    decision = (await call("memrt_decide", action="book three", memory_event_ids=[fact]))["id"]
    await call("memrt_correct", id=fact, value=4)
    assert (await call("memrt_why", id=decision))["memories"][0]["state"] == "superseded"
    assert (await call("memrt_expand", id=note))["text"] == "Zürich deploys on Fridays"
    await call("memrt_retract", id=note)
    assert (await call("memrt_why_not", text="zurich", expect=note))["reason"] == "superseded"

    assert (await client.call_tool("prime_forget", {"node_id": "nobody"})).is_error
    assert not uncalled, uncalled


async def main(target, *arguments):
    if arguments:
        target = StdioServerParameters(command=target, args=list(arguments), env=dict(os.environ))
    # "legacy" opens with initialize, as older hosts do.
    for mode in ("auto", "legacy"):
        async with Client(target, mode=mode, read_timeout_seconds=120) as client:
            await use_every_tool(client)
        print(mode)


asyncio.run(main(*sys.argv[1:]))
