package server_test

import (
	"testing"

	"github.com/memrt/memrt/runtime"
)

func TestADecisionIsNoWayForAWriterToRead(t *testing.T) {
	d := newDaemon(t)
	writer, both := d.bearer("acme", rights(runtime.RightWrite)), d.bearer("acme", rights(runtime.RightWrite, runtime.RightRead))
	d.send("POST /api/v1/events", message("m1", "we deploy on Tuesdays"), writer...).has(200, `{"id": "m1"}`)
	const withRecall = `{"action": "wait", "recall": {"query": "deploy"}}`
	d.send("POST /api/v1/decide", withRecall, writer...).has(403, `{}`).omits("Tuesdays")
	d.send("POST /api/v1/decide", withRecall, both...).has(200, `{"memory_event_ids": ["m1"]}`)
	d.send("POST /api/v1/decide", `{"action": "wait", "memory_event_ids": ["m1"]}`, writer...).has(200, `{}`).omits("Tuesdays")
}

func init() {
	walks = append(walks, func(d *daemon) {
		d.send("POST /api/v1/events", message("m1", "we deploy on Tuesdays")).has(200, `{"id": "m1"}`)
		d.send("POST /api/v1/decide", `{"id": "d1", "action": "wait a day", "recall": {"query": "deploy", "explain": true}}`).
			has(200, `{"memory_event_ids": ["m1"], "recalled": {"hits": [{"standing": "agent"}], "explanation": {"candidates": 1}}}`)
		d.send("POST /api/v1/why", `{"id": "d1"}`).
			has(200, `{"kind": "decision", "memories": [{"id": "m1", "state": "current"}], "recall": {"replay": {"same": true}}}`)
		d.send("POST /api/v1/why", `{"id": "m1"}`).has(200, `{"kind": "memory", "decisions": [{"decision": {"id": "d1"}}]}`)
		d.send("POST /api/v1/why", `{"id": "m2"}`).has(404, `{"type": "urn:memrt:problem:not-found"}`)
		d.send("POST /api/v1/why-not", `{"query": "deploy", "project": "shop", "expect": "on tuesdays"}`).
			has(200, `{"reason": "out_of_scope", "filters": ["project"], "memory": {"id": "m1"}}`)
	})
}
