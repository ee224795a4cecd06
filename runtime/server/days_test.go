package server_test

import (
	"testing"

	"github.com/memrt/memrt/runtime"
)

func TestDatesAreInTheCallersZone(t *testing.T) {
	d := newDaemon(t)
	d.send("POST /api/v1/events", `{"id": "late", "event_type": "t", "entity_id": "e", "timestamp": "2024-05-16T20:30:00Z",
		"payload": {"text": "the word"}, "metadata": {"project": "p"}}`).has(200, `{}`)
	d.send("GET /api/v1/events/query?since=2024-05-17&time_zone=+05:30", "").has(200, `{"count": 1}`)
	d.send("GET /api/v1/events/query?since=2024-05-17", "").has(200, `{"count": 0}`)
	d.send("GET /api/v1/events/query?until=2024-05-16", "").has(200, `{"count": 1}`)
	const day = `"since": "2024-05-17", "until": "2024-05-17", "time_zone": "Asia/Kolkata"`
	d.send("POST /api/v1/recall", `{"query": "word", `+day+`}`).has(200, `{"hits": [{"id": "late"}]}`)
	d.send("POST /api/v1/context", `{`+day+`}`).says("2024-05-17")
	d.send("POST /api/v1/decide", `{"action": "go", "recall": {"query": "word", `+day+`}}`).has(200, `{"memory_event_ids": ["late"]}`)
	d.send("POST /api/v1/deliver", `{"project": "p", "session": "s", "prompt": "word", "time_zone": "Asia/Kolkata"}`).says("2024-05-17")
	d.send("POST /api/v1/recall", `{"query": "word", "since": "soon"}`).says("since is")
	d.send("POST /api/v1/recall", `{"query": "word", "filters": []}`).says("filters must be")
	for line, body := range map[string]string{
		"GET /api/v1/events/query?time_zone=Mars": "",
		"POST /api/v1/recall":                     `{"query": "word", "time_zone": "Mars"}`,
		"POST /api/v1/context":                    `{"time_zone": "Mars"}`,
		"POST /api/v1/deliver":                    `{"project": "p", "session": "s", "time_zone": "Mars"}`,
	} {
		d.send(line, body).has(400, `{}`).says("time_zone")
	}
}

func TestEveryRouteReadsATimeAlike(t *testing.T) {
	d := newDaemon(t)
	const given, stored = "2024-05-08T13:56:00+0200", "2024-05-08T11:56:00Z"
	// The OpenAPI document asks for RFC 3339, and send would hold the request to that.
	lenient := func(line, body string, headers ...string) reply {
		return d.roundTrip(d.request(line, body, headers...))
	}
	lenient("POST /api/v1/events", `{"event_type": "t", "entity_id": "a", "timestamp": "`+given+`", "payload": {"text": "word"}}`).has(200, `{}`)
	d.send("GET /api/v1/events/query?since="+given+"&until="+given, "").has(200, `{"events": [{"timestamp": "`+stored+`"}]}`)
	d.send("GET /api/v1/events/query?as_of="+given, "").has(200, `{"count": 0}`)
	d.send("POST /api/v1/recall", `{"query": "word", "until": "`+given+`"}`).has(200, `{"hits": [{"entity_id": "a"}]}`)

	d.send("POST /api/v1/events", `{"event_type": "t", "entity_id": "b", "timestamp": "0001-01-01T00:00:00Z", "payload": {}}`).has(200, `{}`)
	d.send("GET /api/v1/events/query?until=0001-01-01T00:00:00Z", "").has(200, `{"count": 1, "events": [{"timestamp": "0001-01-01T00:00:00.000000001Z"}]}`)

	observe := func(time string) string {
		return `{"observations": [{"id": "o", "kind": "tool_call", "tool": "clock", "input": {"time": "noon"}, "session": "s", "project": "p", "time": "` + time + `"}]}`
	}
	d.send("POST /api/v1/observations", observe("0001-01-01T00:00:00Z")).has(400, `{}`).says("from the year 2000")
	d.send("POST /api/v1/observations", observe("noon")).has(400, `{}`).says("a time with a zone")
	lenient("POST /api/v1/observations", observe(given)).has(200, `{"captured": 1}`)
	d.send("GET /api/v1/events/query?entity_id=session:s", "").has(200, `{"events": [{"timestamp": "`+stored+`"}]}`)

	admin := d.bearer("acme", rights(runtime.RightAdmin))
	lenient("POST /api/v1/tokens", `{"name": "n", "rights": ["read"], "expires_at": "0001-01-01T00:00:00Z"}`, admin...).has(400, `{}`)
	lenient("POST /api/v1/tokens", `{"name": "n", "rights": ["read"], "expires_at": "2124-05-08T13:56:00+0200"}`, admin...).has(200, `{}`).says("2124-05-08T1")
}
