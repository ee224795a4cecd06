package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

const plain = `{"event_type": "t", "entity_id": "e"}`

func TestOrdinaryInputWorks(t *testing.T) {
	d := newDaemon(t)
	const payload = `{"n":123456789012345678901234567890,"huge":1e999,"html":"<b>&"}`
	d.send("POST /api/v1/events", "\ufeff\r\n"+`{"id": "a/b", "event_type": "t", "entity_id": "e", "payload": `+payload+"}\r\n").has(200, `{"id": "a/b"}`)
	d.send("GET /api/v1/events/a%2Fb", "", "Accept", "text/html").says(payload)
	d.send("POST /api/v1/events", `{"event_type": "t", "entity_id": "e", "tenant_id": null, "metadata": null, "version": 3}`).has(200, `{}`)
	d.send("POST /api/v1/events", fmt.Sprintf(`{"event_type": "t", "entity_id": "e", "payload": {"blob": %q}}`, strings.Repeat("x", 4<<20))).has(200, `{}`)
	d.send("POST /api/v1/verify", " {}\n").has(200, `{"ok": true}`)

	d.send("POST /api/v1/events", plain, "Memrt-Tenant", "équipe 記憶 100%").has(200, `{}`)
	d.send("GET /api/v1/events/query?tenant_id=équipe+記憶+100%25", "").has(200, `{"events": [{"tenant_id": "équipe 記憶 100%"}]}`)
}

func TestBadInputIsRefusedByName(t *testing.T) {
	d := newDaemon(t)
	for _, c := range []struct {
		line, body string
		status     int
		want, says string
	}{
		{"POST /api/v1/events", "", 400, `{"stored": 0}`, "no body"},
		{"POST /api/v1/events", plain + "\n" + plain, 400, `{"stored": 0}`, "more after"},
		{"POST /api/v1/events", `{"event_type": "t", "entity_id": 7}`, 400, `{"index": 0, "field": "entity_id"}`, "must be a string"},
		{"POST /api/v1/events/batch", `{"events": [` + plain + `, {"event_type": "t"}]}`, 400,
			`{"type": "urn:memrt:problem:invalid", "status": 400, "index": 1, "field": "entity_id", "stored": 0}`, "nothing of the batch was stored"},
		{"POST /api/v1/events/batch", `{"events": [` + plain + `, {"timestamp": "noon"}]}`, 400, `{"index": 1, "field": "timestamp"}`, "RFC 3339"},
		{"POST /api/v1/events/batch", `[` + plain + `, {"entity_id": "` + "\xff" + `"}]`, 400, `{"index": 1, "field": "entity_id"}`, "UTF-8"},
		{"POST /api/v1/events/batch", `[` + message("a", "x") + `,` + message("a", "y") + `]`, 409, `{"index": 1, "stored": 0}`, "conflict"},
		{"POST /api/v1/events/batch", `{"events": [` + plain + `], "events": []}`, 400, `{"stored": 0}`, "twice"},
		{"POST /api/v1/events/batch", `{"events": [` + plain, 400, `{"stored": 0}`, "JSON"},
		{"POST /api/v1/events/batch", `{}`, 400, `{}`, "events"},
		{"POST /api/v1/events/batch", "[" + strings.Repeat(plain+",", event.MaxBatchEvents) + plain + "]", 413, `{"stored": 0}`, "limit of 10000"},
		{"POST /api/v1/recall", `{"query": "x", "limt": 3}`, 400, `{}`, `\"limt\"; its fields are query, vector, vector_model, limit,`},
		{"POST /api/v1/recall", `{"query": "x", "limit": "3"}`, 400, `{}`, "limit must be a whole number"},
		{"POST /api/v1/recall", `{"query": "x", "as_of": "noon"}`, 400, `{}`, "give an offset"},
		{"POST /api/v1/recall?limit=3", `{"query": "x"}`, 400, `{}`, `no parameter \"limit\"`},
		{"POST /api/v1/plugins/bm25/dead-letters/skip", `{"offset": 3}`, 400, `{}`, "takes no body"},
		{"GET /api/v1/events/query?entity=e", "", 400, `{}`, "entity_id"},
		{"GET /api/v1/events/query?entity_id=50%", "", 400, `{}`, "percent-encode"},
		{"GET /api/v1/events/query?entity_id=a&entity_id=b", "", 400, `{}`, "give it once"},
		{"GET /api/v1/events/query?since=noon", "", 400, `{}`, "since"},
		{"GET /api/v1/events/query?cursor=-1", "", 400, `{}`, "cursor"},
		{"GET /api/v1/events/query?wait=soon", "", 400, `{}`, "seconds"},
		{"GET /api/v1/recall", "", 405, `{"status": 405}`, "takes POST"},
		{"GET /docs", "", 404, `{"status": 404}`, "/openapi.json"},
	} {
		r := d.send(c.line, c.body).has(c.status, c.want).says(c.says)
		if got := r.header.Get("Content-Type"); got != "application/problem+json" {
			t.Errorf("%s: the problem is %s", c.line, got)
		}
	}
	d.send("POST /api/v1/events?tenant_id=a", plain, "Memrt-Tenant", "b").has(400, `{}`).says("two tenants")
	d.send("GET /api/v1/events/query", "").has(200, `{"count": 0}`)
}

func TestALargeBodyIsRefusedUnread(t *testing.T) {
	d := newDaemon(t)
	conn, err := net.Dial("tcp", d.Address())
	check(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST /api/v1/events/batch HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", 1<<30)
	check(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(t, err)
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(string(text), "a batch may be 16 MiB") {
		t.Errorf("got %d %s", response.StatusCode, text)
	}

	chunked := d.request("POST /api/v1/events", strings.Repeat(" ", 2*event.MaxBytes+1))
	chunked.ContentLength = -1
	d.roundTrip(chunked).has(413, `{"stored": 0}`).says("an event may be 8 MiB")
}

func TestAnEmptyScopeNeverMeansEveryMemory(t *testing.T) {
	d := newDaemon(t)
	for _, c := range [][3]string{
		{"POST /api/v1/recall", `{"query": "x", "project": ""}`, "project"},
		{"POST /api/v1/recall", `{"query": "x", "Session_ID": ""}`, "session_id"},
		{"POST /api/v1/context", `{"project": ""}`, "project"},
		{"POST /api/v1/remember", `{"text": "x", "project": ""}`, "project"},
		{"POST /api/v1/decide", `{"action": "x", "recall": {"query": "x", "agent": ""}}`, "agent"},
		{"POST /api/v1/eval", `{"questions": [{"query": "x", "evidence": ["a"], "project": ""}]}`, "project"},
		{"POST /api/v1/graph/change", `{"add_node": {"node_type": "n", "properties": {}, "project": ""}}`, "project"},
		{"GET /api/v1/events/query?entity_id=", "", "entity_id"},
		{"GET /api/v1/events/query?tenant_id=", "", "tenant_id"},
	} {
		d.send(c[0], c[1]).has(400, `{}`).says(c[2] + " is empty")
	}
	d.send("GET /api/v1/events/query", "", "Memrt-Tenant", "").has(400, `{}`).says("Memrt-Tenant is empty")
	d.send("GET /api/v1/events/query?as_of=", "").has(200, `{}`)
	d.send("POST /api/v1/observe", `{"entity_id": "e", "key": "k", "value": {"project": ""}}`).has(200, `{}`)
	admin := d.bearer("", runtime.Grant{Rights: []runtime.Right{runtime.RightAdmin}})
	d.send("POST /api/v1/tokens", `{"name": "bot", "rights": ["read"], "projects": [ ]}`, admin...).has(400, `{}`).says("projects is empty")
}
