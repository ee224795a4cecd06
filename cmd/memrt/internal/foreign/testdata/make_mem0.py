"""Has mem0 write mem0.jsonl: a get_all answer for each of two users and an agent.

    MEM0_TELEMETRY=False MEM0_DIR=SCRATCH python make_mem0.py SCRATCH > mem0.jsonl

It was run with mem0ai 2.2.1. The embedder and the chat model are stand-ins, so nothing is sent anywhere.
"""

import json
import sys

from mem0 import Memory  # type: ignore[import-not-found]
from mem0.embeddings.mock import MockEmbeddings  # type: ignore[import-not-found]


class Chat:
    def generate_response(self, **_: object) -> str:
        return json.dumps({"memory": [{"id": "0", "text": "Ana is allergic to shellfish", "attributed_to": "user"}]})


def main(scratch: str) -> None:
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    store = {"provider": "qdrant", "config": {"path": f"{scratch}/vectors", "embedding_model_dims": 10}}
    m = Memory.from_config(
        {"llm": unused, "embedder": unused, "vector_store": store, "history_db_path": f"{scratch}/history.db"}
    )
    m.embedding_model, m.llm = MockEmbeddings(), Chat()

    m.add("I can't eat shellfish", user_id="ana", metadata={"topic": "food", "created_at": "2025-03-01T09:00:00-08:00"})
    chat = [
        {"role": "user", "content": "My flight to São Paulo is in May"},
        {"role": "assistant", "content": "I have booked seat 14C", "name": "planner"},
    ]
    m.add(chat, user_id="ana", agent_id="travel", run_id="trip-1", infer=False)
    m.add("The coupon SPRING is valid", user_id="ana", infer=False, expiration_date="2020-01-01")
    moved = m.add("Lives in Oslo", user_id="ben", infer=False, metadata={"created_at": "2024-01-01T00:00:00+00:00"})
    m.update(moved["results"][0]["id"], "Lives in Bergen")
    m.add("Answer in two lines", agent_id="support", infer=False)
    for filters in ({"user_id": "ana"}, {"user_id": "ben"}, {"agent_id": "support"}):
        print(json.dumps(m.get_all(filters=filters, top_k=1000, show_expired=True)))


if __name__ == "__main__":
    main(sys.argv[1])
