package foreign

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
)

// testdata/mcp-memory.jsonl was saved by @modelcontextprotocol/server-memory 2026.8.31,
// after calls of its create, add and delete tools. That version accepts a relation
// to an entity that it lacks.
//
// No AllSource server wrote the others. Their shapes follow all-source-os/all-source:
//
//	allsource-page.json    QueryEventsResponse, in apps/core/src/application/dto/event_dto.rs
//	allsource-tool.*       format_export, in the Elixir MCP server's protocol/mcp_tools.ex
//	allsource-prime.jsonl  export_json, in apps/core/src/prime/import_export.rs
//	the backup, below      create_backup, in apps/core/src/infrastructure/persistence/backup.rs
//	the gateway's, below   index, in the query service's controllers/event_controller.ex
//	the prime.* payloads   apps/core/src/prime/facade.rs
func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func convert(t *testing.T, format Format, text string) Converted {
	t.Helper()
	converted, err := Convert(format, strings.NewReader(text))
	if found := Identify(strings.NewReader(text)); err != nil || found != format {
		t.Fatalf("identified as %q, with the error %v", found, err)
	}
	return converted
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestEveryShapeOfAllSourceGivesTheSameEvents(t *testing.T) {
	array, page := fixture(t, "allsource-tool.json"), fixture(t, "allsource-page.json")
	want := convert(t, AllSource, array).Records
	if last := want[4]; last.TenantID != "acme" || last.Timestamp.Nanosecond() != 123456789 ||
		string(last.Payload) != `{"total":12345678901234567890}` || string(last.Metadata) != `{"source":"shop","allsource":{"version":1}}` {
		t.Fatalf("got %+v, with %s and %s", last, last.Payload, last.Metadata)
	}
	var objects []json.RawMessage
	if err := json.Unmarshal([]byte(array), &objects); err != nil {
		t.Fatal(err)
	}
	var lines strings.Builder
	for _, object := range objects {
		_ = json.NewEncoder(&lines).Encode(object)
	}
	for name, text := range map[string]string{
		"page": page, "pages that overlap": page + page, "lines": lines.String(), "backup": gzipped(array), "parquet": parquetNote + "\n" + array,
		"gateway": `{"_links":{},"count":5,"data":` + array + `}`, "csv": fixture(t, "allsource-tool.csv"), "BOM": "\ufeff" + page,
		"csv with CR": strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(fixture(t, "allsource-tool.csv")),
	} {
		got := convert(t, AllSource, text).Records
		if len(got) != len(want) {
			t.Fatalf("%s: got %d events", name, len(got))
		}
		for i, r := range got {
			if strings.HasPrefix(name, "csv") {
				r.Metadata = want[i].Metadata
			}
			if r.ID != want[i].ID || !r.Repeats(&want[i].Event) {
				t.Errorf("%s: event %d is %+v", name, i, r)
			}
		}
	}
}

func TestCSVIsReadAsASpreadsheetSavesIt(t *testing.T) {
	const header, row = "Payload;notes;Event_ID;event_type; entity_id;timestamp\r\n", `"{""a"":""b;c,d""}";seen;1;x.y; e;2026-03-01T09:00:01Z`
	text := header + ";;;;;\r\n" + row + "\r\n  \r\n"
	c, err := Convert(AllSource, strings.NewReader(text))
	if err != nil || len(c.Records) != 1 {
		t.Fatalf("got %+v and %v", c, err)
	}
	if r := c.Records[0]; r.ID != "1" || r.EntityID != "e" || r.Line != 3 || string(r.Payload) != `{"a":"b;c,d"}` {
		t.Errorf("got %+v", r)
	}
	if _, err := Convert(AllSource, strings.NewReader(text+"{};short")); err == nil || !strings.Contains(err.Error(), "line 5: the row has 2 fields") {
		t.Errorf("a short row gave %v", err)
	}
}

func TestWhatAllSourceAllowsAndMemrtDoesNotIsKept(t *testing.T) {
	c := convert(t, AllSource, `{"count":1,"has_more":true,"events":[{"id":"1","event_type":"a.b","entity_id":"e","payload":[1],
		"timestamp":"2026-03-01T09:00:01Z","metadata":"m","version":3,"valid_to":"2027-01-01T00:00:00Z"}]}`)
	if r := c.Records[0]; string(r.Payload) != `{"value":[1]}` || len(c.Warnings) != 1 ||
		string(r.Metadata) != `{"allsource":{"version":3,"valid_to":"2027-01-01T00:00:00Z","metadata":"m"}}` {
		t.Errorf("got %s, %s and %q", r.Payload, r.Metadata, c.Warnings)
	}
	c = convert(t, AllSource, fixture(t, "allsource-prime.jsonl")+`{"type":"node","entity_id":"node:team:t2","data":{"properties":null}}
		{"type":"edge","entity_id":"edge:e2","data":{"source":"node:team:t2","target":"gone","relation":"r"}}`)
	if got := string(c.Records[3].Payload); got != `{"id":"t2","node_type":"team","properties":{}}` || !strings.Contains(c.Warnings[1], `1, such as "gone" on line 5`) {
		t.Errorf("got %s and %q", got, c.Warnings)
	}
}

func TestAGrownMemoryFileKeepsItsEvents(t *testing.T) {
	text := fixture(t, "mcp-memory.jsonl")
	grown := map[string]event.Event{}
	for _, r := range convert(t, MCPMemory, strings.Replace(text, `["Runs`, `["New","Runs`, 1)).Records {
		grown[r.ID] = r.Event
	}
	before := convert(t, MCPMemory, text).Records
	if len(before) != 15 || len(grown) != 17 {
		t.Fatalf("got %d and %d events", len(before), len(grown))
	}
	for _, r := range before {
		if !reflect.DeepEqual(grown[r.ID], r.Event) {
			t.Errorf("%s has changed", r.EntityID)
		}
	}
	if got := digest("a", "b"); got != "facdde7abf1eac5b301273ab2e282f79" {
		t.Errorf("ids have changed, so old imports would be stored again: got %s", got)
	}
}

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	memory, array := fixture(t, "mcp-memory.jsonl"), fixture(t, "allsource-tool.json")
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{MCPMemory, "\n", "nothing to import"},
		{MCPMemory, memory[:len(memory)-9], "line 6: the file is truncated"},
		{MCPMemory, memory + "\n" + `{"type":"note"}`, `line 7: type is "note"`},
		{MCPMemory, strings.Replace(memory, `"observations":[]`, `"observations":[1]`, 1), "line 3: observations.0 is neither a string nor an object"},
		{MCPMemory, strings.Replace(memory, "tgres", "\xe9", 1), "line 2: the text is not valid UTF-8"},
		{AllSource, strings.TrimSuffix(array, "]"), "truncated"},
		{AllSource, gzipped(array)[:200], "gzip file is truncated"},
		{AllSource, array + strings.Replace(array, "platform", "other", 1), "is also that of another event"},
		{AllSource, "{\"count\":1,\n\"events\":[\n{\"event_type\":\"a\"}]}", "line 3: id is missing"},
		{AllSource, "event_id;event_type\n", "with the header event_id,event_type"},
		{AllSource, "Event ID,Event type\n", "with the header event_id,event_type"},
	} {
		if _, err := Convert(c.format, strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTheForksOfTheMemoryServerAreReadWithTheirDates(t *testing.T) {
	const entity = `"name":"api","entityType":"service","createdAt":"2024-05-08T13:56:00+0200","observations":["cut \ud83d",
		{"text":"Is slow","timestamp":1717243200000},{"content":"Is old","timestamp":"last week"},{"text":"Is slow","timestamp":1800000000}]`
	const relation = `"from":"api","to":"api","relationType":"calls","created_at":1719835200`
	for _, text := range []string{
		`{"type":"entity",` + entity + "}\n" + `{"type":"relation",` + relation + "}",
		`{"_type":"entity",` + entity + "}\n" + `{"_type":"relation",` + relation + "}",
		"{" + entity + "}\n{" + relation + "}",
		`{"entities":[{` + entity + `}],"relations":[{` + relation + "}]}",
	} {
		c := convert(t, MCPMemory, text)
		var got []string
		for _, r := range c.Records {
			var payload struct {
				Properties struct{ Name, Text, From string }
			}
			_ = json.Unmarshal(r.Payload, &payload)
			if p := payload.Properties; p.Name+p.Text+p.From != "" {
				got = append(got, p.Name+p.Text+p.From+r.Timestamp.UTC().Format(" 2006-01-02 15:04"))
			}
		}
		want := []string{"api 2024-05-08 11:56", "cut \ufffd 2024-05-08 11:56", "Is slow 2024-06-01 12:00", "Is old 2024-05-08 11:56", "api 2024-07-01 12:00"}
		if !reflect.DeepEqual(got, want) || len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], `"last week" on line 1`) {
			t.Errorf("%.20s gave %q and %q", text, got, c.Warnings)
		}
	}
}
