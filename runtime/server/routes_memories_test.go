package server_test

import "strings"

func init() {
	walks = append(walks, func(d *daemon) {
		const conversation = `{"user_id": "ana", "session_id": "s1", "metadata": {"topic": "food"}, "messages": [
			{"role": "system", "content": "Be brief."}, {"role": "user", "content": [{"type": "text", "text": "I am allergic to shellfish"}]}]}`
		added := d.send("POST /api/v1/memories", conversation).has(200, `{"duplicates": 0, "skipped": 1}`)
		one := "/api/v1/memories/" + pick(added.json, "ids").([]any)[0].(string)
		d.send("POST /api/v1/memories", conversation).has(200, `{"ids": [], "duplicates": 1}`)
		d.send("POST /api/v1/memories", `{"user_id": "bo b/ü%", "messages": "I love shellfish"}`).has(200, `{"duplicates": 0}`)

		d.send("POST /api/v1/memories/search", `{"user_id": "ana", "query": "shellfish"}`).
			has(200, `{"hits": [{"text": "I am allergic to shellfish", "role": "user", "metadata": {"topic": "food"}}]}`)
		d.send("POST /api/v1/recall", `{"query": "shellfish"}`, "Memrt-User", "bo%20b%2F%C3%BC%25").has(200, `{"hits": [{"text": "user: I love shellfish"}]}`)
		d.send("POST /api/v1/recall", `{"query": "shellfish"}`).has(200, `{"hits": []}`)
		d.send("GET /api/v1/users", "").has(200, `{"users": [{"events": 1}, {"events": 1}]}`).says(`"ana"`, `"bo b/ü%"`)

		d.send("PATCH "+one, `{"user_id": "ana", "text": "I am allergic to peanuts"}`).has(200, `{"text": "I am allergic to peanuts", "role": "user", "session_id": "s1"}`)
		d.send("GET "+one+"?user_id=ana", "").has(200, `{"text": "I am allergic to peanuts", "state": "current"}`)
		d.send("GET "+one+"/history?user_id=ana", "").has(200, `{"versions": [{"state": "superseded"}, {"state": "current"}], "sources": []}`)
		d.send("GET /api/v1/memories?user_id=ana", "").has(200, `{"memories": [{"text": "I am allergic to peanuts", "metadata": {"topic": "food"}}], "status": "ok"}`)
		d.send("DELETE "+one+"?user_id=ana", "").has(200, `{"events": 2}`)
		d.send("GET "+one+"?user_id=ana", "").has(404, `{}`)
		d.send("DELETE /api/v1/memories?user_id=bo+b%2F%C3%BC%25", "").has(200, `{"types": {"agent.message.recorded": 1}}`).says(`"receipt"`)

		for _, call := range []string{
			`POST /api/v1/memories {"messages": "hi"}`, `POST /api/v1/memories {"user_id": "", "messages": "hi"}`,
			`POST /api/v1/memories/search {"user_id": " ", "query": "hi"}`, `PATCH /api/v1/memories/x {"text": "hi"}`,
			"GET /api/v1/memories ", "DELETE /api/v1/memories ", "DELETE /api/v1/memories?user_id= ",
			"GET /api/v1/memories/x ", "GET /api/v1/memories/x/history ", "DELETE /api/v1/memories/x ",
		} {
			parts := strings.SplitN(call, " ", 3)
			d.send(parts[0]+" "+parts[1], parts[2]).has(400, `{}`).says("user_id is missing or empty")
		}
	})
}
