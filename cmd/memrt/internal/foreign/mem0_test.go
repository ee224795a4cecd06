package foreign

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func described(c Converted) string {
	var lines []string
	for _, r := range c.Records {
		lines = append(lines, fmt.Sprintf("%s %s %s %s", r.User, r.Timestamp.UTC().Format(time.DateTime), r.Payload, r.Metadata))
	}
	return strings.Join(append(lines, c.Warnings...), "\n")
}

// mem0 wrote mem0.jsonl: see make_mem0.py. The other shapes follow mem0ai/mem0: MemoryItem in
// mem0-ts/src/oss/src/types, get_all in mem0/client/main.py, and openmemory/api/app/routers/backup.py.
func TestEveryShapeOfMem0KeepsItsUserDateAndMetadata(t *testing.T) {
	const memory = `{"id": "m", "memory": "Likes tea", "user_id": "ana", "created_at": "2024-07-20T01:30:00.5-07:00", "updated_at": null}`
	const want = `ana 2024-07-20 08:30:00 {"text":"Likes tea"} {"created_at":"2024-07-20T01:30:00.5-07:00"}`
	for text, wants := range map[string][]string{
		fixture(t, "mem0.jsonl"): {
			`ana 2025-03-01 17:00:00 {"text":"Ana is allergic to shellfish"} {"attributed_to":"user","created_at":"2025-03-01T09:00:00-08:00","topic":"food"`,
			`{"speaker":"assistant","text":"I have booked seat 14C"} {"actor_id":"planner","agent_id":"travel"`, `"session_id":"trip-1"`, "São Paulo",
			`Bergen"} {"created_at":"2024-01-01T00:00:00+00:00"`, "have expired, or are paused, archived or deleted: 1.",
		},
		"[" + memory + "]":       {want},
		gzipped(memory + memory): {want},
		`{"results": [` + memory + `], "relations": [{"source": "ana"}]}`:                                 {want, "relations of mem0's graph: 1"},
		`{"count": 2, "next": "page 2", "results": [` + memory + `]}`:                                     {want, "import the later pages"},
		`{"results": [` + strings.Repeat(memory+",", 19) + memory + `]}`:                                  {want, "raise its top_k"},
		`{"id": "m", "memory": "Likes tea", "userId": "ana", "createdAt": "2024-07-20T01:30:00.5-07:00"}`: {want},
		`{"id": 7, "memory": "Likes tea", "user_id": 42, "expiration_date": "2999-01-01", "agent_id": "a", "metadata": {"origin": "user", "agent_id": "b"}}`: {
			`42 0001`, `"agent_id":"a"`, `"mem0_agent_id":"b","mem0_origin":"user"`, "yet to expire: 1",
		},
		`{"user": {"id": "k", "user_id": "ana"}, "apps": [], "memories": [{"id": "m", "user_id": "k", "content": "Likes tea", "state": "active"},
			{"id": "n", "user_id": "k", "content": "Likes gin", "state": "deleted"}]}`: {`ana 0001-01-01 00:00:00 {"text":"Likes tea"}`, "deleted: 1"},
	} {
		got := described(convert(t, Mem0, text))
		for _, want := range wants {
			if strings.Count(got, want) == 0 || strings.Count(got, "Likes") > 1 || strings.Contains(got, "SPRING") {
				t.Errorf("%.80q gives\n%s\nwant %s", text, got, want)
			}
		}
	}
}

func TestWhatIsNoMemoryOfMem0sIsRefusedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		`{"results": []}`:                                             "nothing to import",
		"{\n\"results\": [\n{\"id\": \"m\"}]}":                        "line 3: id or memory is missing",
		`{"results": [{"id": "m", "memory": "a", "event": "ADD"}]}`:   "an answer of mem0's add",
		`{"id": "m", "memory": "a", "user_id": ["ana"]}`:              "user_id must be a string",
		`{"id": "m", "memory": "a", "created_at": "01/02/2024"}`:      `created_at is "01/02/2024"`,
		`{"id": "m", "memory": "a", "metadata": "{}"}`:                "metadata must be a JSON object",
		`{"id": "m", "memory": "a", "user_id": ""}`:                   "user_id is empty",
		`{"id": "m", "memory": "a", "expiration_date": "31/12/2020"}`: `expiration_date is "31/12/2020"`,
		`{"id": "m", "memory": "a"} {"id": "m", "memory": "another"}`: "is also that of another",
	} {
		if _, err := Convert(Mem0, strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}
