package server_test

func init() {
	walks = append(walks, func(d *daemon) {
		const said = `{"observations": [{"id": "o1", "kind": "closing_message", "session": "s1", "project": "shop", "text": "The pager rotates weekly."}]}`
		d.send("POST /api/v1/observations", said).has(200, `{"captured": 1}`)
		d.send("POST /api/v1/observations", said).has(200, `{"captured": 0, "duplicates": 1}`)
		d.send("POST /api/v1/observations", `{"observations": [{"id": "o2", "kind": "prompt", "session": " ", "project": "shop"}]}`).
			has(400, `{}`).says("session is missing")
		d.send("GET /api/v1/start?project=shop&max_tokens=500&time_zone=Asia/Kolkata", "").has(200, `{"status": "ok", "cut": []}`).says("pager")
		d.send("GET /api/v1/start", "").has(400, `{}`).says("project is missing")
		d.send("POST /api/v1/deliver?wait=300", `{"project": "shop", "session": "s2", "prompt": "When does the pager rotate?"}`).
			has(200, `{"status": "ok"}`).says(`"o1"`)
	})
}
