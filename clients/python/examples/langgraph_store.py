"""A graph that remembers across threads. It needs no model of its own."""

import uuid

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import BaseStore

from memrt import Memory
from memrt.langgraph import MemrtStore


def reply(state: MessagesState, config: RunnableConfig, *, store: BaseStore) -> dict[str, object]:
    namespace, said = ("memories", config["configurable"]["user_id"]), state["messages"][-1].text
    known = [item.value["text"] for item in store.search(namespace, query=said, limit=1)]
    store.put(namespace, str(uuid.uuid4()), {"text": said})
    return {"messages": [("assistant", f"I remember: {known}")]}  # Give `known` to your model here.


with Memory("./data") as m:
    graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile(store=MemrtStore(m))
    for said in "I am allergic to shellfish", "I live in Lisbon", "Which food should I avoid?":
        answer = graph.invoke({"messages": [("user", said)]}, {"configurable": {"user_id": "ana"}})  # type: ignore[call-overload]
    print(answer["messages"][-1].text)  # I remember: ['I am allergic to shellfish']
