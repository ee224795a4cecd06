package server_test

func init() {
	walks = append(walks, func(d *daemon) {
		const exported = `{"id": "m1", "event_type": "note", "entity_id": "n", "offset": 7, "recorded_at": "2024-05-08T13:56:00Z", "stamp": {"standing": "tool"}}`
		d.send("POST /api/v1/import", `{"events": [`+exported+`]}`).has(200, `{"appended": 1, "last_offset": 7}`)
		d.send("POST /api/v1/import", `{"events": [`+message("m2", "new")+`]}`).has(400, `{"field": "offset"}`)
		d.send("GET /api/v1/export", "").has(200, `{"events": [`+exported+`], "cursor": 7, "through": 7}`)
		d.send("GET /api/v1/export/setup", "").has(200, `{"events": [], "through": 0}`)
		d.send("GET /api/v1/tenants", "").has(200, `{"tenants": ["default"]}`)
	})
}
