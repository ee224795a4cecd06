package server_test

func init() {
	walks = append(walks, func(d *daemon) {
		const file = `{"project": "wiki", "documents": [{"name": "AGENTS.md", "text": "# Tea\nThe kettle is descaled monthly.", "modified": "2024-05-08T13:56:00Z"}]}`
		d.send("POST /api/v1/markdown", file).has(200, `{"added": 1}`)
		d.send("POST /api/v1/markdown", file).has(200, `{"added": 0, "duplicates": 1}`)
		d.send("POST /api/v1/markdown", `{"documents": [{"name": "m.md", "text": "<!-- memrt memory, format 9 -->"}]}`).has(400, `{}`).says("m.md: line 1")

		d.send("POST /api/v1/observations", `{"observations": [
			{"id": "old-1", "kind": "prompt", "session": "imported", "project": "wiki", "text": "Boil water."},
			{"id": "hook-1", "kind": "prompt", "session": "hooked", "project": "wiki", "text": "Pour it."}]}`).has(200, `{"captured": 2}`)
		d.send("POST /api/v1/history/check", `{"prefix": "old-", "items": [
			{"id": "old-1", "session": "imported"}, {"id": "old-2", "session": "imported"}, {"id": "old-3", "session": "hooked"}]}`).
			has(200, `{"states": ["known", "new", "captured"]}`)
	})
}
