package server_test

import "github.com/memrt/memrt/internal/plugintest"

func init() {
	walks = append(walks, func(d *daemon) {
		const changes, order = "GET /api/v1/projections/totals/tables/totals/changes", `{"event_type": "order.placed", "entity_id": "ana", "payload": {"cents": 5, "note": "tea"}}`
		d.send("POST /api/v1/events", order).has(200, `{}`)
		d.send("POST /api/v1/plugins", string(plugintest.Build(d.t, plugintest.InModule("runtime/testdata/totals"), "entities"))).has(200, `{}`)
		first := d.send(changes, "").has(200, `{"changes": [{"key": "ana", "value": {"cents": 5}, "offset": 1}], "more": false, "status": "ok"}`)
		next := changes + "?wait=5&cursor=" + pick(first.json, "cursor").(string)
		d.send("POST /api/v1/events", order).has(200, `{}`)
		d.send(next, "").has(200, `{"changes": [{"key": "ana", "value": {"cents": 10}, "offset": 2}]}`)
		d.send("POST /api/v1/events", `{"event_type": "order.placed", "entity_id": "bo", "payload": {"cents": 1, "note": "gum"}}`).has(200, `{}`)
		d.send(changes+"?limit=1", "").has(200, `{"changes": [{"key": "ana"}], "more": true}`)
		d.send(changes+"?limit=1001", "").has(400, `{}`).says("from 1 to 1000")
		d.send("POST /api/v1/forget", `{"entity_id": "bo"}`).has(200, `{}`)
		d.send("POST /api/v1/forget", `{"entity_id": "ana"}`).has(200, `{}`)
		d.send(next, "").has(410, `{"type": "urn:memrt:problem:expired"}`).says("forgotten")
		d.send(changes, "").has(200, `{"changes": []}`)
		d.send("GET /api/v1/sinks", "").has(200, `{"sinks": []}`)
	})
}
