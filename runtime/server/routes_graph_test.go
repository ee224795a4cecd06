package server_test

func init() {
	walks = append(walks, func(d *daemon) {
		const change = "POST /api/v1/graph/change"
		d.send(change, `{"id": "a", "add_node": {"node_type": "person", "properties": {"name": "Ada"}, "project": "shop"}}`).
			has(200, `{"entity_id": "node:person:a"}`)
		d.send(change, `{"embed": {"node": "a", "text": "mathematician"}}`).has(200, `{"entity_id": "node:person:a"}`)
		d.send("POST /api/v1/graph/nodes", `{"ids": ["b", "a"]}`).
			has(200, `{"nodes": [{"project": "shop", "properties": {"name": "Ada", "embedded_text": "mathematician"}}]}`)
		d.send(change, `{"add_edge": {"source": "a", "target": "b", "relation": "knows"}}`).has(404, `{}`)
		d.send(change, `{"delete_node": "a", "embed": {"node": "a", "text": "x"}}`).has(400, `{}`)
		for range 2 {
			d.send(change, `{"id": "gone", "delete_node": "a"}`).has(200, `{"offset": 3}`)
		}
	})
}
