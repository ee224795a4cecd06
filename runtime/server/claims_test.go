package server_test

func init() { walks = append(walks, walkClaims) }

func walkClaims(d *daemon) {
	d.send("POST /api/v1/observe", `{"id": "o", "entity_id": "svc", "key": "deploy", "value": {"n": 12345678901234567890}, "source": "ci", "project": "shop"}`).
		has(200, `{"id": "o", "offset": 1}`)
	d.send("GET /api/v1/events/o", "").says("12345678901234567890")
	d.send("POST /api/v1/correct", `{"id": "c", "supersedes": "o", "value": null, "source": "ci", "expected_offset": 1}`).has(200, `{"entity_id": "svc", "key": "deploy"}`)
	d.send("POST /api/v1/correct", `{"supersedes": "o", "value": 2, "expected_offset": 1}`).has(409, `{"field": "expected_offset"}`)
	d.send("PUT /api/v1/authorities/deploy", `{"sources": ["ci"]}`).has(200, `{"keys": ["deploy", "deploy.*"]}`)
	d.send("GET /api/v1/authorities", "").has(200, `{"authorities": [{"domain": "deploy"}]}`)
	d.send("POST /api/v1/retract", `{"supersedes": "c"}`).has(403, `{"field": "payload.supersedes"}`)
	d.send("DELETE /api/v1/authorities/deploy", "").has(200, `{"sources": ["ci"]}`)
	d.send("POST /api/v1/retract", `{"supersedes": "c", "reason": "wrong service"}`).has(200, `{"key": "deploy"}`)
	d.send("POST /api/v1/retract", `{"supersedes": "nothing"}`).has(404, `{}`).says("nothing")

	d.send("POST /api/v1/propose", `{"id": "l", "text": "drain first", "evidence": [{"event_id": "o"}]}`).has(200, `{"id": "l"}`)
	d.send("GET /api/v1/records", "").has(200, `{"records": [], "lessons": [{"event_id": "l", "standing": "agent"}]}`)
	d.send("POST /api/v1/approve", `{"name": "migrate", "lesson": "l", "kind": "procedure", "owner": "ops"}`).has(200, `{"text": "drain first", "revision": 1}`)
	d.send("GET /api/v1/records?limit=5", "").has(200, `{"records": [{"name": "migrate"}], "lessons": []}`)
}
