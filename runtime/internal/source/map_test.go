package source

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/event"
)

var orders = Topic{"orders", "T"}

const place = `"kafka":{"topic":"orders","topic_id":"T","partition":2,"offset":7}`

func mapping(t testing.TB, query string) *Mapping {
	t.Helper()
	settings, _ := url.ParseQuery(query)
	m, err := NewMapping(settings)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// record takes headers as NAME=VALUE. The value "-" is a tombstone.
func record(key, value string, headers ...string) *Record {
	r := &Record{Partition: 2, Offset: 7, Time: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), Key: []byte(key), Value: []byte(value)}
	if value == "-" {
		r.Value = nil
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, "=")
		r.Headers = append(r.Headers, Header{name, []byte(value)})
	}
	return r
}

func binaryMode(value string, more ...string) *Record {
	return record("k", value, append([]string{"ce_specversion=1.0", "ce_type=t", "ce_source=/s", "ce_id=1"}, more...)...)
}

func structured(members string) *Record {
	return record("k", `{"specversion":"1.0","type":"t","source":"/s","id":"1",`+members+`}`, "content-type=Application/CloudEvents+JSON; charset=UTF-8")
}

func change(op, before, after string) string {
	return `{"before":` + before + `,"after":` + after + `,"source":{"ts_ms":1715176560000,"db":"shop","table":"users"},"op":"` + op + `","ts_ms":1715176569999}`
}

func described(payload string) string {
	return `{"schema":{"type":"struct"},"payload":` + payload + `}`
}

func TestFiltersSkipRecords(t *testing.T) {
	paid := record("k", `{"status":"paid","n":2,"user":{}}`, "kind=order")
	for _, c := range []struct {
		filters string
		record  *Record
		kept    bool
	}{
		{"{value.status}=paid", paid, true}, {"{value.status} == sent|paid", paid, true}, {"{value.status}=sent", paid, false},
		{"{value.status}!=paid", paid, false}, {"{value.none}!=paid", paid, true}, {"{value.none}=paid", paid, false},
		{"{value.user}", paid, true}, {"!{value.user}", paid, false}, {"!{value.none}", paid, true},
		{"{payload.n}=2&filter={header.kind}=order", paid, true}, {"{payload.n}=2&filter={header.kind}=other", paid, false},
		{"{header.kind}=order", record("k", "not JSON"), false},
		{"{value.status}=paid", record("k", "-"), true}, {"{key}=other", record("k", "-"), false},
	} {
		if mapped, refusal := mapping(t, "type=t&tombstone=gone&filter="+c.filters).Map(orders, c.record); refusal != nil || (mapped != nil) != c.kept {
			t.Errorf("%s gave %+v and %+v for %s", c.filters, mapped, refusal, c.record.Value)
		}
	}
}

func TestRecordsBecomeEvents(t *testing.T) {
	for name, c := range map[string]struct {
		query  string
		record *Record
		want   string
	}{
		"envelope": {"", record("", `{"id":"a","event_type":"t","entity_id":"e","timestamp":"2024-05-08T13:56:00Z","payload":{"n":9007199254740993},"metadata":{"kafka":1,"x":2}}`),
			`{"id":"a","event_type":"t","entity_id":"e","tenant_id":"default","timestamp":"2024-05-08T13:56:00Z","payload":{"n":9007199254740993},"metadata":{` + place + `,"x":2}}`},
		"bare": {"type=t", record("k", ` {"a": 1}`),
			`{"id":"kafka:T:2:7","event_type":"t","entity_id":"k","timestamp":"2020-01-01T00:00:00Z","payload":{"a":1},"metadata":{` + place + `}}`},
		"bare with an envelope's names": {"type={value.event_type}&entity={value.entity_id}", record("", `{"event_type":"t","entity_id":5,"cents":3}`),
			`{"entity_id":"5","payload":{"event_type":"t","entity_id":5,"cents":3}}`},
		"every selector": {"type={topic}.{header.a.b}&entity={{{key.id}}}:{value.l.1.x}:{value/a.b~1c}&tenant={header.t}&tenants=*&id={value.n}-{partition}-{offset}" +
			"&timestamp={value.at}&timestamp_unit=s&metadata.project={value.p}&metadata.gone={value.none}&payload={value.after}",
			record("\x00\x00\x00\x00\x09"+`{"id":12345678901234567890}`, "\x00\x00\x00\x00\x01"+`{"l":[0,{"x":"é"}],"a.b/c":true,"n":4,"at":1715176560.25,"p":"shop","after":{"z":1}}`, "a.b=old", "a.b=new", "t=acme"),
			`{"id":"4-2-7","event_type":"orders.new","entity_id":"{12345678901234567890}:é:true","tenant_id":"acme","timestamp":"2024-05-08T13:56:00.25Z","payload":{"z":1},"metadata":{` + place + `,"project":"shop"}}`},
		"outbox row": {"", record("", `{"event_type":"t","entity_id":"e","payload":{"a":1},"trace":"x","shop":{"id":2},"recorded_at":"2024-05-08T13:56:00Z"}`),
			`{"payload":{"a":1},"metadata":{` + place + `,"` + event.ExtraFields + `":{"trace":"x","shop":{"id":2},"recorded_at":"2024-05-08T13:56:00Z"}}}`},
		"text":           {"type=t&text={value.title}: {value.none}{payload.n}", record("k", `{"title":"a\n\"b\"","n":2}`), `{"payload":{"title":"a\n\"b\"","n":2,"text":"a\n\"b\": 2"}}`},
		"text of no one": {"type=t&text=by {value.none}", record("k", `{"n":2}`), `{"payload":{"n":2}}`},
		"text over text": {"type=t&text={key} {value.text}", record("k", `{"text":"own"}`), `{"payload":{"text":"k own"},"metadata":{` + place + `,"record_text":"own"}}`},
		"snapshot": {"format=debezium", record(`{"id":7}`, change("r", "null", `{"id":7,"n":1}`)),
			`{"event_type":"users.created","entity_id":"7","timestamp":"2024-05-08T13:56:00Z","payload":{"id":7,"n":1},"metadata":{` + place + `,"debezium":{"op":"r","table":"users"}}}`},
		"update with schemas": {"format=debezium", record(described(`{"shop":"a:b","id":7}`), described(change("u", `{"n":1}`, `{"n":2}`))),
			`{"event_type":"users.updated","entity_id":"a%3Ab:7","payload":{"n":2}}`},
		"delete": {"format=debezium&entity=user:{key}:{key.id}:{payload.n}:{value.source.db}", record(described(`{"id":"x"}`), described(change("d", `{"n":1}`, "null"))),
			`{"event_type":"users.deleted","entity_id":"user:x:x:1:shop","payload":{"n":1}}`},
		"delete with no row": {"format=debezium", record(`{"id":7}`, change("d", "null", "null")), `{"payload":{"id":7}}`},
		"document":           {"format=debezium", record("k", `{"op":"c","after":"{\"n\": 1}","source":{"collection":"c"}}`), `{"event_type":"c.created","entity_id":"k","payload":{"n":1}}`},
		"decoded change": {"format=debezium", &Record{Key: []byte(`{"id":7}`), Value: []byte(change("c", "null", `{"n":1}`)), KeyDecoded: true, ValueDecoded: true},
			`{"event_type":"users.created","entity_id":"7","payload":{"n":1}}`},
		"one tenant": {"type=t&tenants=acme", record("k", `{}`), `{"tenant_id":"acme"}`},
		"tombstone":  {"type=t&id={value.id}&entity=o:{key}&tombstone=gone", record("k", "-"), `{"id":"kafka:T:2:7","event_type":"gone","entity_id":"o:k"}`},
		"binary": {"", binaryMode(`{"a":1}`, "content-type=application/vnd.x+json", "ce_time=2018-04-05T03:56:24Z", "ce_subject=s", "ce_ext=5"),
			`{"id":"/s#1","event_type":"t","entity_id":"s","timestamp":"2018-04-05T03:56:24Z","payload":{"a":1},"metadata":{` + place +
				`,"source":"/s","source_event_id":"1","cloudevents":{"subject":"s","ext":"5","datacontenttype":"application/vnd.x+json"}}}`},
		"binary with no data":      {"", binaryMode("-"), `{"event_type":"t","entity_id":"k","payload":null}`},
		"binary text":              {"", binaryMode("hi", "content-type=text/plain"), `{"payload":{"text":"hi"}}`},
		"binary bytes":             {"", binaryMode("\xff", "content-type=image/png"), `{"payload":{"data_base64":"/w=="}}`},
		"structured":               {"", structured(`"subject":null,"time":null,"ext":5,"data":{"a":1}`), `{"id":"/s#1","entity_id":"k","payload":{"a":1},"metadata":{` + place + `,"source":"/s","source_event_id":"1","cloudevents":{"ext":5}}}`},
		"structured string":        {"", structured(`"data":"{\"a\":1}"`), `{"payload":{"data":"{\"a\":1}"}}`},
		"structured base64":        {"", structured(`"datacontenttype":"application/json","data_base64":"eyJhIjoxfQ=="`), `{"payload":{"a":1}}`},
		"structured with a path":   {"entity={value.data.a}", structured(`"data":{"a":1}`), `{"entity_id":"1"}`},
		"structured, with headers": {"", binaryMode(`{"specversion":"1.0","type":"u","source":"a#b","id":"c"}`, "content-type=application/cloudevents+json"), `{"id":"a%23b#c","event_type":"u"}`},
		"structured, no header":    {"", record("", `{"specversion":"1.0","type":"u","source":"/s","id":"c"}`), `{"entity_id":"/s"}`},
	} {
		mapped, refusal := mapping(t, c.query).Map(orders, c.record)
		if refusal != nil {
			t.Errorf("%s: %+v", name, refusal)
			continue
		}
		text, _ := json.Marshal(mapped.Event)
		for field, want := range members([]byte(c.want)) {
			if got := members(text)[field]; !samejson.Equal(got, want) {
				t.Errorf("%s: %s is %s, want %s", name, field, got, want)
			}
		}
	}
}

func TestRefusalsNameTheCauseAndQuoteNothing(t *testing.T) {
	for _, c := range []struct {
		query  string
		record *Record
		want   string
	}{
		{"type=t", record("k", `{"SECRET":SECRET}`), "not valid JSON"},
		{"type=t", record("k", ``), "not valid JSON"},
		{"type=t", record("k", `{"SECRET":1,"SECRET":2}`), "not valid JSON"},
		{"type=t", record("k", `["SECRET"]`), "not a JSON object"},
		{"type=t", record("k", "\x00\x00\x00\x00\x07\x0cSECRET"), "Avro or Protobuf"},
		{"type=t", record("k", "Obj\x01SECRET"), "is Avro"},
		{"", binaryMode("SECRET", "content-type=application/avro"), "is Avro"},
		{"", record("k", "SECRET", "Content-Type=application/cloudevents+protobuf"), "is Protobuf"},
		{"", record("k", "[]", "content-type=application/cloudevents-batch+json"), "a batch"},
		{"", record("k", `{"a":"SECRET"}`), "no event type"},
		{"", record("k", `{"event_type":"t","entity_id":"e","cents":"SECRET"}`), "no event type"},
		{"type=t", record("\x00\x00\x00\x07", `{}`), "key is binary"},
		{"type=t", record("", `{}`), "names no entity"},
		{"type=t&entity={value.a}", record("", `{"a":{"SECRET":1}}`), "{value.a}, which is an object"},
		{"type=t&entity=x{value.a}", record("", `{"a":""}`), "absent or empty"},
		{"type=t&timestamp={value.a}", record("k", `{"a":1715176560}`), "timestamp_unit"},
		{"type=t&timestamp={value.a}&timestamp_unit=s", record("k", `{"a":1715176560000}`), "outside the years"},
		{"type=t&timestamp={value.a}", record("k", `{"a":"SECRET"}`), "RFC 3339"},
		{"type=t", record("k", "-"), "tombstone=TYPE"},
		{"type=t&filter={value.a}=1", record("k", `{"a":["SECRET"]}`), "filter reads {value.a}"},
		{"type=t&text={value.a}", record("k", `{"a":["SECRET"]}`), "text reads {value.a}"},
		{"format=debezium", record("k", `{"SECRET":1}`), "flattened"},
		{"format=debezium", record("k", change("t", "null", "null")), "truncated"},
		{"format=debezium", record("k", change("SECRET", "null", "null")), "op is not"},
		{"format=debezium", record("k", change("u", "null", "null")), "no row"},
		{"format=debezium", record("", change("c", "null", `{"SECRET":1}`)), "names no entity"},
		{"", record("", `{"event_type":"t","entity_id":"e","tenant_id":"SECRET","payload":{}}`), "tenant is not one"},
		{"", record("", `{"event_type":"t","entity_id":"e","timestamp":"SECRET","payload":{}}`), "timestamp is not valid"},
		{"", record("", `{"event_type":"t","entity_id":"e","payload":{},"metadata":"SECRET"}`), "metadata is not"},
		{"", record("", `{"specversion":"SECRET","type":"t","source":"s","id":"1"}`), "not 1.0"},
		{"", record("", `{"specversion":"1.0","type":"t","source":"s","id":1}`), "attribute id"},
		{"", structured(`"data":1,"data_base64":"AA=="`), "both"},
		{"", structured(`"data_base64":[1]`), "not base64"},
		{"", structured(`"time":"SECRET"`), "time is not"},
	} {
		_, refusal := mapping(t, c.query).Map(orders, c.record)
		if refusal == nil || !strings.Contains(refusal.Reason, c.want) || strings.Contains(refusal.Reason, "SECRET") {
			t.Errorf("%q under %q gave %+v, want %q", c.record.Value, c.query, refusal, c.want)
		}
	}
}

func TestWrongMappingsAreRefused(t *testing.T) {
	for query, want := range map[string]string{
		"format=avro": "set registry=URL", "format=protobuf": "set registry=URL", "format=json": "no event type",
		"entity=key": "{key}", "entity=$.id": "{value.PATH}", "entity=header:x": "{header.NAME}", "entity={id}": "which is not", "entity={key": "no partner",
		"entiy={key}": "unknown", "type=a&type=b": "2 times", "type=": "empty", "id=x": "constant", "tenant={key}": "tenants=*",
		"tenant=a&tenants=b": "not among", "origins=approved": "user or tool", "start=5": "earliest", "metadata.kafka=x": "another name", "payload={key}": "alone",
		"filter=status=paid": "is not like", "filter={status}=paid": "which is not", `filter={value.a}="paid"`: "bare text",
	} {
		settings, _ := url.ParseQuery(query)
		if _, err := NewMapping(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", query, err, want)
		}
	}
}

func TestAnyRecordGivesValidJSONOrARefusal(t *testing.T) {
	m := mapping(t, "type=t&metadata.a={value.a.0}&metadata.k={key.a}&text={key}")
	pieces := []string{"{", "}", "[", "]", ":", ",", `"a"`, `"specversion"`, `"data"`, `"1.0"`, "null", "1", "\x00\x00\x00\x00\x01", "\xff", `{"a":[`, `{"a":1}`, `\`}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		key, value := text.Draw(t, "key"), text.Draw(t, "value")
		for _, r := range []*Record{record(key, value), binaryMode(value, "ce_x="+key), structured(`"data":` + value)} {
			if mapped, refusal := m.Map(orders, r); refusal == nil && (!json.Valid(mapped.Metadata) || mapped.Payload != nil && !json.Valid(mapped.Payload)) {
				t.Fatalf("%q gave %s and %s", r.Value, mapped.Payload, mapped.Metadata)
			}
		}
	})
}

func TestRacingEntriesCountOnce(t *testing.T) {
	letter := func(offset, last int64) Letter { return Letter{TopicID: "T", Offset: offset, Last: last} }
	var l Ledger
	for _, entry := range []Entry{
		{TopicID: "T", Begin: []int64{3}},
		{TopicID: "T", Begin: []int64{50}},
		{TopicID: "T", Moves: []Move{{From: 3, Next: 10, Letters: []Letter{letter(5, 9)}}}},
		{TopicID: "T", Moves: []Move{{From: 3, Next: 20, Letters: []Letter{letter(5, 19)}}}},
		{TopicID: "T", Moves: []Move{{Next: 4}}},
		{TopicID: "old", Moves: []Move{{Next: 99}}},
		{TopicID: "T", Swaps: []Swap{{letter(5, 9).Key(), []Letter{letter(6, 6)}}}},
		{TopicID: "T", Swaps: []Swap{{letter(5, 9).Key(), []Letter{letter(6, 7)}}}},
	} {
		e, _ := entry.Event("orders")
		if err := l.Fold(&e); err != nil {
			t.Fatal(err)
		}
	}
	if letters := l.Sorted(); l.Next[0] != 10 || len(letters) != 1 || letters[0] != letter(6, 6) {
		t.Errorf("got position %d and %+v", l.Next[0], letters)
	}
	if err := l.Fold(&event.Event{Payload: []byte(`{"format":3}`)}); err == nil {
		t.Error("a later format was folded")
	}
}
