package server_test

func init() {
	walks = append(walks, func(d *daemon) {
		d.send("POST /api/v1/events", message("m1", "my pin is 4711")).has(200, `{"id": "m1"}`)
		d.send("POST /api/v1/forget", `{"ids": ["m1"], "all": true}`).has(400, `{}`).says("exactly one")
		d.send("POST /api/v1/forget", `{"entity_id": "chat:1"}`).has(200, `{"events": 1, "types": {"agent.message.recorded": 1}}`)
		d.send("GET /api/v1/events/m1", "").has(404, `{}`)
		d.send("POST /api/v1/events", message("m1", "my pin is 4711")).has(200, `{"duplicate": true, "forgotten": true}`)
		d.send("GET /api/v1/receipts", "").has(200, `{"receipts": [{"cause": "entity", "events": 1}]}`)

		d.send("POST /api/v1/retention", `{"event_type": "agent.*", "max_age_seconds": 60}`).has(200, `{}`).says(`"agent.*"`)
		d.send("GET /api/v1/retention", "").has(200, `{"rules": [{"route": "hook"}, {"max_age_seconds": 60}]}`)
		d.send("POST /api/v1/retention/run", "").has(200, `{"events": 0}`)
	})
}
