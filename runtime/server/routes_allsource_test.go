package server_test

import (
	"encoding/json"
	"net/url"
	"testing"
)

func init() {
	walks = append(walks, func(d *daemon) { d.send("GET /health", "").has(200, `{"status": "healthy"}`) })
}

func placed(entity, payload, more string) string {
	return `{"event_type": "order.placed", "entity_id": "` + entity + `", "payload": ` + payload + more + `}`
}

// The Go and Rust SDKs read the top of a reply, and the Python and TypeScript ones its data.
func TestAppendsAnswerAsAllSourceDoes(t *testing.T) {
	d := newDaemon(t)
	const at = `"timestamp": "2024-05-08T13:56:00Z"`
	first := placed("order:1", `{}`, `, "id": "a", `+at)
	d.send("POST /api/v1/events", first).has(200, `{"id": "a", "offset": 1, "event_id": "a", "version": 1, `+at+`}`).
		says(`"data":{"event_id":"a","timestamp":"2024-05-08T13:56:00Z","version":1}`)
	d.send("POST /api/v1/events/batch", `{"events": [`+placed("order:2", `{}`, "")+`,`+placed("order:1", `{}`, `, "id": "b"`)+`,`+first+`]}`).has(200, `{
		"appended": 2, "duplicates": 1, "total": 3, "ingested": 3, "count": 3,
		"events": [{"version": 1}, {"id": "b", "event_id": "b", "version": 2}, {"version": 1, "duplicate": true, `+at+`}],
		"data": [{"version": 1}, {"event_id": "b", "version": 2}, {"event_id": "a", `+at+`}]}`)
	d.send("POST /api/v1/events", placed("order:1", `{}`, `, "tenant_id": "other"`)).has(200, `{"version": 1}`).says(`"timestamp":"20`)
	d.send("POST /api/v1/events", placed("order:2", `{}`, ""), "Memrt-User", "ana").has(200, `{"version": 1}`).omits("2024-05-08")
	d.send("GET /api/v1/events/query?offset=9", "", "Memrt-User", "ana").has(200, `{"total_count": 1}`)
	d.send("POST /api/v1/events/batch", `{"events": []}`).has(200, `{"total": 0, "events": [], "data": []}`)
	d.send("POST /api/v1/events", placed("order:1", `{}`, ""), "Prefer", "return=minimal").has(200, `{"offset": 4}`).omits("event_id", "data")

	d.send("POST /api/v1/forget", `{"ids": ["a"]}`).has(200, `{}`)
	d.send("POST /api/v1/events", first).has(200, `{"event_id": "a", "forgotten": true}`).omits("timestamp", "version")
	d.send("POST /api/v1/events", placed("order:1", `{}`, "")).has(200, `{"version": 4}`)
}

func TestQueriesTakeAllSourcesParameters(t *testing.T) {
	d := newDaemon(t)
	d.send("POST /api/v1/events/batch", `{"events": [`+
		placed("order:1", `{"plan": "pro", "seats": 1}`, `, "id": "a", "valid_from": "2020-01-01T00:00:00Z", "valid_to": "2021-01-01T00:00:00Z"`)+`,`+
		placed("order:2", `{"plan": "free"}`, `, "id": "b", "valid_from": "2021-01-01T00:00:00Z"`)+`,`+
		placed("order:1", `{"plan": "pro", "seats": 2}`, `, "id": "c"`)+`]}`).has(200, `{}`)
	filter := func(members string) string { return "payload_filter=" + url.QueryEscape(members) }
	for query, want := range map[string]string{
		"limit=2":                              `{"events": [{"id": "a", "version": 1}, {"id": "b", "version": 1}], "has_more": true, "more": true, "total_count": 3}`,
		"limit=2&offset=2":                     `{"events": [{"id": "c", "version": 2}], "has_more": false, "total_count": 3}`,
		"offset=7":                             `{"events": [], "has_more": false, "total_count": 3}`,
		"order=desc&offset=1&limit=1":          `{"events": [{"id": "b"}], "has_more": true, "total_count": 3}`,
		"order=ASC&entity_id=order:1&limit=1":  `{"events": [{"id": "a"}], "total_count": 2, "entity_version": 2}`,
		"as_of=2&limit=1":                      `{"total_count": 2}`,
		"limit=1&" + filter(`{"plan":"pro"}`):  `{"events": [{"id": "a"}], "has_more": true, "total_count": 2}`,
		filter(`{"plan": "pro", "seats":2.0}`): `{"events": [{"id": "c"}]}`,
		filter(`{"seats": null}`):              `{"events": [], "total_count": 0}`,
		"as_of_valid=2020-06-01T00:00:00Z":     `{"events": [{"id": "a"}]}`,
		"as_of_valid=2021-01-01T00:00:00Z":     `{"events": [{"id": "b"}]}`,
		"since_valid=2021-01-01T00:00:00Z":     `{"events": [{"id": "b"}, {"id": "c"}]}`,
		"until_valid=2021-01-01T00:00:00Z":     `{"events": [{"id": "a"}, {"id": "b"}]}`,
	} {
		d.send("GET /api/v1/events/query?"+query, "").has(200, want)
	}
	for query, reason := range map[string]string{
		"order=newest": "asc or desc", "order=asc&reverse=true": "asc or desc", "offset=1&cursor=1": "neither cursor nor wait", filter("[]"): "a JSON object",
	} {
		d.send("GET /api/v1/events/query?"+query, "").has(400, `{}`).says(reason)
	}
	page := d.send("GET /api/v1/events/query?cursor=1", "").has(200, `{"count": 2}`)
	page.omits("total_count")

	var listed struct{ Events json.RawMessage }
	if err := json.Unmarshal([]byte(page.text), &listed); err != nil {
		t.Fatal(err)
	}
	d.send("POST /api/v1/events/batch", `{"events": `+string(listed.Events)+`}`).has(200, `{"appended": 0, "duplicates": 2}`)
}

func TestANodeMayHaveItsDomainAtTheTop(t *testing.T) {
	d := newDaemon(t)
	node := func(kind, id, payload string) string {
		return `{"event_type": "prime.node.` + kind + `", "entity_id": "node:team:` + id + `", "payload": {"id": "` + id + `", "node_type": "team", ` + payload + `}}`
	}
	d.send("POST /api/v1/events/batch", `{"events": [`+
		node("created", "a", `"domain": "sales", "properties": {"name": "Ana"}`)+`,`+
		node("created", "b", `"domain": "ignored", "properties": {"domain": "legal"}`)+`,`+
		node("created", "c", `"domain": "sales", "properties": {}`)+`,`+node("updated", "c", `"domain": "support"`)+`]}`).has(200, `{"appended": 4}`)
	d.send("POST /api/v1/projections/domainindex/index", "").has(200, `{"result": {"nodes": 3, "domains": 3}}`).says("sales", "legal", "support")
	d.send("GET /api/v1/events/query?limit=1", "").has(200, `{"events": [{"payload": {"domain": "sales", "properties": {"name": "Ana", "domain": "sales"}}}]}`)
}
