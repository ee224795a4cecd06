#!/bin/sh
# Stores a message and recalls it. Set MEMRT_SERVER, and MEMRT_TOKEN if the store has tokens.
set -eu

api() {
	# The header comes on stdin, which keeps the token out of the list of processes.
	printf '%s' "${MEMRT_TOKEN:+Authorization: Bearer $MEMRT_TOKEN}" |
		curl --silent --show-error --fail-with-body --header @- --json "$2" "${MEMRT_SERVER:-http://127.0.0.1:7733}/api/v1/$1"
}

api events '{"id": "m1", "event_type": "agent.message.recorded", "entity_id": "chat:1",
             "payload": {"speaker": "user", "text": "Deploys are frozen on Fridays"}}'
api recall '{"query": "when are deploys frozen?", "limit": 1}'
