package server_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
)

func message(id, text string) string {
	return fmt.Sprintf(`{"id": %q, "event_type": "agent.message.recorded", "entity_id": "chat:1", "payload": {"speaker": "Ana", "text": %q}}`, id, text)
}

// tally builds the plugin in testdata.
func tally(t *testing.T, version string) string {
	t.Helper()
	return string(plugintest.Build(t, "testdata/tally", version))
}

// walks call the routes of the other files, each on a daemon of its own.
var walks []func(*daemon)

func TestEveryRouteAnswersAsDocumented(t *testing.T) {
	d := newDaemon(t)
	walkFixedRoutes(d)
	walkPluginRoutes(d)
	d.send("GET /healthz", "").has(200, `{"status": "ok"}`)
	d.send("POST /api/v1/hand-over", "").has(200, `{}`)
	d.send("GET /api/v1/activity", "").has(200, `{}`).says(`"work"`)
	d.send("POST /api/v1/verify", "").has(200, `{"ok": true}`)
	d.send("GET /metrics", "").says(`memrt_http_requests_total{code="200",route="append-event"} 2`,
		`memrt_events_duplicate_total 1`, `memrt_projections_resident{plugin="bm25"} 1`, `memrt_projection_drift{plugin="bm25"} 0`)
	if document := d.send("GET /openapi.json", "").has(200, `{"openapi": "3.1.0"}`); strings.Contains(document.text, `"$schema"`) {
		t.Error("the document promises $schema members")
	}
	for _, walk := range walks {
		own := newDaemon(t)
		own.unanswered = d.unanswered
		walk(own)
	}
	if len(d.unanswered) > 0 {
		t.Errorf("the document has routes that this test did not call: %v", d.unanswered)
	}
}

func walkFixedRoutes(d *daemon) {
	first := d.send("POST /api/v1/events", message("m1", "we deploy on Tuesdays")).has(200, `{"id": "m1"}`).number("offset")
	d.send("POST /api/v1/events", message("m1", "we deploy on Tuesdays")).has(200, `{"duplicate": true, "offset": `+first+`}`)
	last := d.send("POST /api/v1/events/batch", `{"events": [`+message("m2", "lunch is at noon")+`,`+message("m3", "never deploy on Fridays")+`]}`).
		has(200, `{"appended": 2, "duplicates": 0}`).number("last_offset")

	d.send("GET /api/v1/events/m3", "").has(200, `{"offset": `+last+`, "payload": {"speaker": "Ana"}}`)
	cursor := d.send("GET /api/v1/events/query?entity_id=chat:1&event_type_prefix=agent.&since=2020-01-01T00:00:00+02:00&limit=2", "").
		has(200, `{"count": 2, "more": true, "events": [{"id": "m1"}, {"id": "m2"}]}`).number("cursor")
	d.send("GET /api/v1/events/query?event_type=agent.message.recorded&cursor="+cursor, "").has(200, `{"count": 1, "events": [{"id": "m3"}]}`)
	d.send("GET /api/v1/events/query?until=2020-01-01T00:00:00Z", "").has(200, `{"count": 0, "events": []}`)

	d.send("POST /api/v1/recall", `{"query": "lunch", "arms": ["bm25"], "limit": 1}`).
		has(200, `{"hits": [{"id": "m2", "entity_id": "chat:1"}], "arms": {"bm25": {"status": "ok"}}}`)
	d.send("POST /api/v1/recall", `{"query": "deploy", "as_of": `+first+`}`).has(200, `{"hits": [{"id": "m1"}]}`)
	d.send("POST /api/v1/recall", `{"query": "zebra"}`).has(200, `{"hits": []}`)

	d.send("POST /api/v1/remember", `{"text": "the pager rotates weekly", "domain": "ops", "id": "n1"}`).has(200, `{"id": "n1"}`)
	d.send("POST /api/v1/pin", `{"id": "m2"}`).has(200, `{"id": "m2", "pinned": true}`)
	d.send("GET /api/v1/list", "").has(200, `{"memories": [{"id": "n1", "kind": "note", "pinned": false}, {"id": "m2", "pinned": true}], "status": "ok"}`)
	d.send("GET /api/v1/list?kind=message&kind=rule&query=lunch&details=true&as_of="+last, "").
		has(200, `{"memories": [{"id": "m2", "kind": "message", "speaker": "Ana", "value": "lunch is at noon", "pinned": false}]}`)
	d.send("GET /api/v1/list?kind=rules", "").has(400, `{}`).says("give rule, preference")
	d.send("POST /api/v1/unpin", `{"id": "m2"}`).has(200, `{"id": "m2", "pinned": false}`)
	d.send("GET /api/v1/projects", "").has(200, `{"projects": []}`)
	d.send("POST /api/v1/projections/graph/stats", "").has(200, `{"result": {"nodes": 1}, "status": "ok", "lag": 0, "dead_letters": 0}`)
	d.send("POST /api/v1/projections/graph/stats?as_of="+last, "{}").has(200, `{"result": {"nodes": 0}}`)
	d.send("POST /api/v1/expand", `{"id": "m2"}`).has(200, `{"text": "Ana: lunch is at noon", "before": [{"id": "m1"}], "after": [{"id": "m3"}]}`)
	d.send("POST /api/v1/context", "").has(200, `{"tier": "L1", "status": "ok"}`).says("pager")
	d.send("POST /api/v1/context", `{"query": "pager", "tier": "L2"}`).has(200, `{"vectors": [], "nodes": [{"id": "n1"}], "status": "partial"}`)
	d.send("POST /api/v1/eval", `{"questions": [{"query": "lunch", "evidence": ["m2"]}], "cutoffs": [1]}`).has(200, `{"questions": 1}`).says(`"recall":[1]`)
	d.send("POST /api/v1/sync", "").has(200, `{"status": "ok", "events": 4}`)
	d.send("GET /api/v1/status?wait=5", "").has(200, `{"tenant": "default"}`)
}

func walkPluginRoutes(d *daemon) {
	const plugin = "/api/v1/plugins/tally"
	one, two := tally(d.t, "1.0.0"), tally(d.t, "2.0.0")
	d.send("POST /api/v1/events/batch", `[{"event_type": "sale", "entity_id": "s", "payload": {"cents": 5}}]`).has(200, `{"appended": 1}`)
	d.send("POST /api/v1/plugins", one).has(200, `{"name": "tally", "folded": 1}`)
	d.send("GET /api/v1/plugins", "").says(`"tally"`, `"bm25"`)
	d.send("GET "+plugin, "").has(200, `{"manifest": {"name": "tally"}}`)
	d.send("POST /api/v1/diff", `{"new": "`+base64.StdEncoding.EncodeToString([]byte(two))+`"}`).
		has(200, `{"new_version": "2.0.0", "differences": [{"query": "total"}]}`)
	d.send("POST /api/v1/plugins", two).has(200, `{"version": "2.0.0"}`)
	d.send("POST "+plugin+"/rollback", "").has(200, `{"version": "1.0.0"}`)
	d.send("POST "+plugin+"/rebuild", "").has(200, `{"folded": 1}`)

	const misfit = `{"type": "object", "properties": {"cents": {"type": "string"}}, "required": ["cents"]}`
	d.send("POST /api/v1/impact", `{"schemas": {"sale": `+misfit+`}}`).has(200, `{"breaks": [{"plugin": "tally"}]}`)
	d.send("PUT /api/v1/schemas/sale", misfit).has(422, `{"type": "urn:memrt:problem:contract"}`)
	d.send("PUT /api/v1/schemas/sale?force=true", misfit).has(200, `{"event_type": "sale"}`)
	d.send("GET /api/v1/schemas", "").says(`"sale"`)
	d.send("DELETE /api/v1/schemas/sale", "").has(200, `{"event_type": "sale"}`)

	bad := d.send("POST /api/v1/events/batch", `[{"event_type": "sale", "entity_id": "s", "payload": {"cents": -1}}]`).number("last_offset")
	d.send("GET "+plugin+"/dead-letters", "").has(200, `{"dead_letters": [{"offset": `+bad+`, "halts": true}]}`)
	d.send("GET "+plugin+"/log", "").has(200, `{}`).says("a refund of")
	d.send("POST "+plugin+"/dead-letters/retry", "").has(200, `{"halted": true}`)
	d.send("POST "+plugin+"/dead-letters/skip?offset="+bad, "").has(200, `{"lag": 0}`)
	d.send("POST "+plugin+"/dead-letters/dismiss?offset="+bad, "").has(200, `{"status": "ok", "dead_letters": 0, "dismissed": 1}`)
	d.send("DELETE "+plugin, "").has(200, `{"name": "tally"}`)
	d.send("POST /api/v1/projections/tally/total", "").has(404, `{"type": "urn:memrt:problem:not-found"}`)
}
