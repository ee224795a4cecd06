package server_test

import "testing"

func TestDatesAreInTheCallersZone(t *testing.T) {
	d := newDaemon(t)
	d.send("POST /api/v1/events", `{"id": "late", "event_type": "t", "entity_id": "e", "timestamp": "2024-05-16T20:30:00Z",
		"payload": {"text": "the word"}, "metadata": {"project": "p"}}`).has(200, `{}`)
	d.send("GET /api/v1/events/query?since=2024-05-17&time_zone=+05:30", "").has(200, `{"count": 1}`)
	d.send("GET /api/v1/events/query?since=2024-05-17", "").has(200, `{"count": 0}`)
	d.send("GET /api/v1/events/query?until=2024-05-16", "").has(200, `{"count": 1}`)
	const day = `"since": "2024-05-17", "until": "2024-05-17", "time_zone": "Asia/Kolkata"`
	d.send("POST /api/v1/recall", `{"query": "word", `+day+`}`).has(200, `{"hits": [{"id": "late"}]}`)
	d.send("POST /api/v1/context", `{`+day+`}`).says("2024-05-17")
	d.send("POST /api/v1/decide", `{"action": "go", "recall": {"query": "word", `+day+`}}`).has(200, `{"memory_event_ids": ["late"]}`)
	d.send("POST /api/v1/deliver", `{"project": "p", "session": "s", "prompt": "word", "time_zone": "Asia/Kolkata"}`).says("2024-05-17")
	d.send("POST /api/v1/recall", `{"query": "word", "since": "soon"}`).says("since is")
	d.send("POST /api/v1/recall", `{"query": "word", "filters": []}`).says("filters must be")
	for line, body := range map[string]string{
		"GET /api/v1/events/query?time_zone=Mars": "",
		"POST /api/v1/recall":                     `{"query": "word", "time_zone": "Mars"}`,
		"POST /api/v1/context":                    `{"time_zone": "Mars"}`,
		"POST /api/v1/deliver":                    `{"project": "p", "session": "s", "time_zone": "Mars"}`,
	} {
		d.send(line, body).has(400, `{}`).says("time_zone")
	}
}
