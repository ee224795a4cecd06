package server_test

func init() {
	walks = append(walks, func(d *daemon) {
		const (
			corrected = `{"id": "c", "event_type": "agent.memory.corrected", "entity_id": "u", "payload": {"key": "k", "value": 2, "supersedes": "o"}}`
			retracted = `{"id": "r", "event_type": "agent.memory.retracted", "entity_id": "u", "payload": {"key": "k", "supersedes": "c"}}`
		)
		d.send("POST /api/v1/events/batch", `{"events": [`+message("m1", "one")+`]}`).has(200, `{"appended": 1}`)
		for range 2 {
			d.send("POST /api/v1/events/check", `{"events": [`+message("m1", "one")+`,`+message("m2", "two")+`]}`).has(200, `{"appended": 1, "duplicates": 1}`)
		}
		d.send("POST /api/v1/events/check", `{"events": [`+message("m1", "other")+`]}`).has(409, `{"field": "id"}`)
		d.send("POST /api/v1/events/check", `{"events": [`+corrected+`,`+retracted+`]}`).has(400, `{"field": "payload.supersedes"}`)
		d.send("POST /api/v1/events/check", `{"earlier": 1, "events": [`+corrected+`,`+retracted+`]}`).has(200, `{"appended": 1}`)
		d.send("POST /api/v1/events/check", `{"earlier": 2, "events": [`+corrected+`]}`).has(400, `{"status": 400}`)
	})
}
