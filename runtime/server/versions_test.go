package server_test

import (
	"fmt"
	"testing"

	"github.com/memrt/memrt/runtime"
)

func versioned(id string, version int, rest string) string {
	return fmt.Sprintf(`{"id": %q, "event_type": "order.changed", "entity_id": "order:1", "payload": {}, "expected_version": %d%s}`, id, version, rest)
}

func TestExpectedVersionCountsTheEntitysEvents(t *testing.T) {
	d := newDaemon(t)
	d.send("POST /api/v1/events", message("other", "not of the order")).has(200, `{}`)
	d.send("POST /api/v1/events", versioned("a", 0, "")).has(200, `{"offset": 2, "version": 1}`)
	d.send("POST /api/v1/events", versioned("b", 0, "")).has(409, `{"error": "version_conflict", "expected_version": 0, "current_version": 1}`)
	d.send("POST /api/v1/events", versioned("a", 0, "")).has(200, `{"duplicate": true, "version": 1}`)
	d.send("POST /api/v1/events/batch", "["+versioned("b", 1, "")+","+versioned("c", 1, "")+"]").has(409, `{"index": 1, "stored": 0}`)
	d.send("POST /api/v1/events/batch", "["+versioned("b", 1, "")+","+versioned("c", 2, "")+"]").has(200, `{"events": [{"version": 2}, {"version": 3}]}`)
	d.send("GET /api/v1/events/query?entity_id=order:1&limit=1", "").has(200, `{"entity_version": 3}`).omits("expected_version")
}

func TestATokensVersionsLeaveOutOtherProjects(t *testing.T) {
	d := newDaemon(t)
	const web, secret = `, "metadata": {"project": "web"}`, `, "metadata": {"project": "secret"}`
	d.send("POST /api/v1/events/batch", "["+versioned("s1", 0, secret)+","+versioned("s2", 1, secret)+"]").has(200, `{}`)
	token := d.bearer("", runtime.Grant{Rights: readWrite.Rights, Projects: []string{"web"}})
	d.send("GET /api/v1/events/query?entity_id=order:1", "", token...).has(200, `{"entity_version": 0}`)
	d.send("POST /api/v1/events", versioned("w1", 0, web), token...).has(200, `{"version": 1}`)
	d.send("POST /api/v1/events", versioned("w2", 0, web), token...).has(409, `{"expected_version": 0, "current_version": 1}`).says("at version 1")
	d.send("POST /api/v1/events", placed("order:1", `{}`, web), token...).has(200, `{"version": 2}`)
	d.send("GET /api/v1/events/query?limit=1", "", token...).has(200, `{"events": [{"version": 1}], "total_count": 2}`)
}

func TestNoFieldOfAnEventIsDropped(t *testing.T) {
	d := newDaemon(t)
	sent := versioned("a", 0, `, "valid_from": "2020-01-01T02:00:00+02:00", "valid_to": "2030-01-01T00:00:00Z", "version": 4, "trace": {"id": "t"}, "metadata": {"k": 1}`)
	const kept = `{"valid_from": "2020-01-01T00:00:00Z", "valid_to": "2030-01-01T00:00:00Z",
		"metadata": {"k": 1, "extra_fields": {"version": 4, "trace": {"id": "t"}}}}`
	d.send("POST /api/v1/events", sent).has(200, `{}`)
	d.send("POST /api/v1/events", sent).has(200, `{"duplicate": true}`)
	d.send("GET /api/v1/events/a", "").has(200, kept)
	d.send("GET /api/v1/export", "").has(200, `{"events": [`+kept+`]}`)
}
