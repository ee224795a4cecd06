"""Observes a fact, corrects it, and asks for it now and as it was.

Set MEMRT_SERVER, and MEMRT_TOKEN if the store has tokens.
"""

import json
import os
import sys
import urllib.error
import urllib.request
import uuid
from typing import Any

SERVER = os.environ.get("MEMRT_SERVER", "http://127.0.0.1:7733")


def api(path: str, body: dict[str, Any]) -> Any:
    request = urllib.request.Request(f"{SERVER}/api/v1/{path}", json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    if token := os.environ.get("MEMRT_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urllib.request.urlopen(request, timeout=60) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as problem:
        sys.exit(json.load(problem)["detail"])


def append(entity: str, event_type: str, **payload: str) -> Any:
    # With an id of its own, an event can be sent again and is stored once.
    event = {"id": str(uuid.uuid4()), "event_type": event_type, "entity_id": entity, "payload": payload}
    return api("events", event)


user = f"user:{uuid.uuid4()}"
first = append(user, "agent.memory.observed", key="style", value="concise")
append(user, "agent.memory.corrected", key="style", value="detailed", supersedes=first["id"])

for label, when in [("now", ""), ("then", f"?as_of={first['offset']}")]:
    answer = api(f"projections/facts/current{when}", {"entity_id": user})
    print(f"{label}: {answer['result']['facts'][0]['value']}")
