package schemaregistry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/internal/registrytest"
	"github.com/memrt/memrt/runtime/internal/codec"
	"github.com/memrt/memrt/runtime/internal/source"
	"github.com/memrt/memrt/runtime/kafka"
)

func clientOf(t testing.TB, handler http.Handler) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := New(&kafka.Registry{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func recordOf(written registrytest.Record) *source.Record {
	r := &source.Record{Key: written.Key, Value: written.Value}
	for name, value := range written.Headers {
		r.Headers = append(r.Headers, source.Header{Name: name, Value: value})
	}
	return r
}

// wanted is the key and the value of each record that record.py writes.
var wanted = map[string][2]string{
	"avro-plain": {"", `{"none":null,"yes":true,"small":-2147483648,"large":9223372036854775807,"single":0.1,"double":1e+21,"nan":"NaN",` +
		`"text":"a \"b\"\n密","data":"/wA=","pair":"YWI=","status":"PAID","again":"OPEN","empty":[],"mixed":[null,7,"x"],` +
		`"counts":{"a":1,"b":null},"chain":{"n":1,"rest":{"n":2,"rest":null}}}`},
	"avro-logical": {"", `{"price":1.10,"wide":-12345678901234567890.123456789,"tiny":-0.000000005,"whole":-128,"day":"1969-12-31",` +
		`"time_ms":"03:04:05.006","time_us":"23:59:59.999999","at_ms":"1969-12-31T23:59:59.999Z","at_us":"2024-05-08T13:56:00.123456Z",` +
		`"at_ns":"2024-05-08T13:56:00.123456789Z","local":"2024-05-08T13:56:00","id":"00000000-0000-0000-0000-000000000001",` +
		`"packed_id":"00000000-0000-0000-0000-0000000000ff","span":{"months":1,"days":2,"milliseconds":3},"big":12.345,"unknown":3,"misplaced":"soon"}`},
	"avro-connect": {"", `{"day":"2024-05-08","time_us":"-838:00:00","at_ms":"2024-05-08T13:56:00.123Z","at_us":"2024-05-08T13:56:00.123456Z",` +
		`"zoned":"2024-05-08T13:56:00Z","size":"M","any_scale":12.345,"again":700,"price":12.50,"stamp":"1970-01-01T00:00:00Z"}`},
	"avro-key":        {`{"id":100000}`, `{"id":7,"text":"tea"}`},
	"avro-header":     {`"order-7"`, `{"id":7,"text":"tea"}`},
	"avro-references": {"", `{"to":{"country":"SE"},"back":{"country":"NO"}}`},
	"json":            {`"order-7"`, `{"id":9223372036854775809,"to":{"city":"Oslo"}}`},
	"protobuf": {`{"order_id":7}`, `{"order_id":9223372036854775807,"serial":18446744073709551615,"status":"PAID","total":-12.50,` +
		`"placed_at":"2024-05-08T13:56:00.123456Z","valid_for":"-1.5s","due":"2024-05-09","slot":"09:30:00",` +
		`"fee":{"currency_code":"NOK","units":3,"nanos":0},"points":9007199254740993,"extra":{"a":[1.5,null,true,{"b":"c"}]},"address":{"city":"Oslo"},` +
		`"lines":[{"sku":"tea","count":-2},{"sku":"","count":0}],"notes":{"1":"one"},"coupon":"","token":"/w==","weight":0.1,"gift":false}`},
	"protobuf-empty":  {"", `{"order_id":0,"serial":0,"status":"OPEN","lines":[],"notes":{},"weight":0,"gift":false}`},
	"protobuf-nested": {"", `{"sku":"jam","count":1}`},
	"protobuf-header": {"", `{"sku":"jam","count":1}`},
}

// asSource is the recording as Confluent's registry answers with it: .proto files as text, and with no
// reference to those that it knows by itself.
func asSource(t *testing.T) registrytest.Recording {
	recording := registrytest.Recorded()
	for i := range recording.Schemas {
		s := &recording.Schemas[i]
		if s.Type != codec.Protobuf || strings.HasPrefix(s.Subject, "confluent/") || strings.HasPrefix(s.Subject, "google/") {
			continue
		}
		name := "shop/order.proto"
		if strings.HasSuffix(s.Subject, ".proto") {
			name = s.Subject
		}
		text, err := os.ReadFile("../../../internal/registrytest/testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		s.Text = string(text)
		s.References = slices.DeleteFunc(s.References, func(r registrytest.Reference) bool { return !strings.HasPrefix(r.Name, "shop/") })
	}
	return recording
}

func TestSerialisersRecordsBecomePlainJSON(t *testing.T) {
	for form, recording := range map[string]registrytest.Recording{"as registered": registrytest.Recorded(), "as source": asSource(t)} {
		d := NewDecoder(clientOf(t, recording.Registry()))
		if len(recording.Records) != len(wanted) {
			t.Fatalf("there are %d records, and answers for %d", len(recording.Records), len(wanted))
		}
		for name, written := range recording.Records {
			r := recordOf(written)
			refusal, err := d.Decode(t.Context(), r)
			if got := [2]string{string(r.Key), string(r.Value)}; refusal != nil || err != nil || got != wanted[name] {
				t.Errorf("%s, %s: %+v, %v\n got %s\nwant %s", name, form, refusal, err, got, wanted[name])
			}
		}
	}
}

func TestDescriptionsFitWhatIsDecoded(t *testing.T) {
	client := clientOf(t, registrytest.Recorded().Registry())
	for name, message := range map[string]string{"avro-plain": "", "avro-logical": "", "avro-connect": "", "avro-references": "", "json": "", "protobuf": "", "protobuf-nested": "Order.Line"} {
		compiled, err := client.Version(t.Context(), name+"-value", 1)
		if err != nil {
			t.Fatal(err)
		}
		described, err := compiled.Describe(message)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		// A float is described as a number, so that a plugin can read it as one.
		value := strings.Replace(wanted[name][1], `"NaN"`, "0", 1)
		if mismatch, err := described.Check([]byte(value)); mismatch != nil || err != nil {
			t.Errorf("%s: %v, %v", name, mismatch, err)
		}
		if mismatch, _ := described.Check([]byte(`{}`)); mismatch == nil {
			t.Errorf("%s: an empty object fits too", name)
		}
	}
}

func framed(id int, data string) []byte { return append([]byte{0, 0, 0, 0, byte(id)}, data...) }

func TestUnusualSchemasAndBadRecords(t *testing.T) {
	const (
		proto3  = `syntax = "proto3"; `
		entries = proto3 + `message M { repeated .M.TagsEntry tags = 1;
			message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; } message N { int32 n = 1; } }`
	)
	for _, c := range []struct{ language, schema, data, want string }{
		{"", `"bytes"`, "ab", `"YWI="`},
		{"", `{"type":"array","items":"int"}`, "\x03\x04\x02\x04\x02\x06\x00", `[1,2,3]`},
		{"", `{"type":"record","name":"R","fields":[{"name":"n","type":["null","int"],"default":"wrong"}]}`, "\x02\x02", `{"n":1}`},
		{"", `{"type":"record","name":"R","fields":[{"name":"s","type":"string"}]}`, "\x20SECRET", "ends too soon, at the field s"},
		{"", `"string"`, "\x02aSECRET", "goes on past"},
		{"", `"string"`, "\x0eSECRET\xff", "not UTF-8"},
		{"", `"int"`, "\xff\xff\xff\xff\x7f", "past 32 bits"},
		{"", `"boolean"`, "\x02", "neither 0 nor 1"},
		{"", `["null","int"]`, "\x04", "no such choice"},
		{"", `{"type":"array","items":"null"}`, "\xfe\xff\xff\xff\xff\xff\xff\x7f", "times its size"},
		{"", `{"type":"record","name":"R","fields":[{"name":"r","type":"R"}]}`, "", "nested more than"},
		{"", `{"type":"bytes","logicalType":"big-decimal"}`, "\x0e\x02\x01\xfe\xff\xff\xff\x0f", "too many digits"},
		{"", `{"type":"record","name":"R","fields":[{"name":"a","type":"Gone"}]}`, "", `cannot use: the type "Gone" is not defined`},
		{"XML", `<a/>`, "", `cannot use: its type is "XML"`},
		{codec.JSONSchema, `{}`, `{"SECRET"`, "not valid JSON"},
		{codec.Protobuf, entries, "\x00\x0a\x05\x0a\x01b\x10\x02\x0a\x05\x0a\x01a\x10\x01", `{"tags":{"a":1,"b":2}}`},
		{codec.Protobuf, entries, "\x04\x00\x02\x08\x07", `{"n":7}`},
		{codec.Protobuf, proto3 + `message M { map<string, int32> tags = 1; message N { int32 n = 1; } }`, "\x04\x00\x00\x08\x07", `{"n":7}`},
		{codec.Protobuf, proto3 + `import "confluent/meta.proto"; enum E { A = 0; }
			message M { E e = 1 [(confluent.field_meta) = { params: [{key: "a", value: "b"}] }]; }`, "\x00\x08\x05\x10\x01", `{"e":5}`},
		{codec.Protobuf, `syntax = "proto2"; message M { required int32 n = 1; }`, "\x00", "required field"},
		{codec.Protobuf, proto3 + `message M { int32 n = 1; }`, "\x00\x0a\x06SECRET", "the field n was written with another type"},
		{codec.Protobuf, proto3 + `message M { string s = 1; }`, "\x00\x0a\x20SECRET", "does not fit the registry's schema 1"},
		{codec.Protobuf, proto3 + `message M { repeated TagsEntry tags = 1; message TagsEntry { option map_entry = true; } }`, "\x00\x0a\x00", "cannot use"},
		{codec.Protobuf, entries, "\x00\x0a\x05\x0a\x01a\x08\x01", "the field key was written with another type"},
		{codec.Protobuf, entries, "\x00\x0a\x05\x0a\x01a\x12\x00", "the field value was written with another type"},
		{codec.Protobuf, proto3 + `message M { repeated M m = 1; }`, "\x00" + strings.Repeat("\x0a\x00", 1<<20), "more than 500000 fields"},
		{codec.Protobuf, proto3 + `message M { repeated sint32 n = 1; }`, "\x00\x0a\x02\x01\x02\x08\x04", `{"n":[-1,1,2]}`},
		{codec.Protobuf, `syntax = "proto2"; message M { optional group G = 1 { optional float n = 2; } }`, "\x00\x0b\x15\x00\x00\x80\x3f\x0c", `{"g":{"n":1}}`},
		{codec.Protobuf, proto3 + `message M {}`, "\x02\x02", "name no message"},
		{codec.Protobuf, proto3 + `import "gone.proto"; message M {}`, "\x00", `the import "gone.proto" is not among its references`},
	} {
		registry := new(registrytest.Registry)
		registry.Register(registrytest.Schema{Subject: "s", Type: c.language, Text: c.schema})
		r := &source.Record{Value: framed(1, c.data)}
		refusal, err := NewDecoder(clientOf(t, registry)).Decode(t.Context(), r)
		got := string(r.Value)
		if refusal != nil {
			got = refusal.Reason + ": " + refusal.Detail
		}
		if err != nil || !strings.Contains(got, c.want) || strings.Contains(got, "SECRET") || refusal == nil && got != c.want {
			t.Errorf("%s with %.80q: got %s, %v, want %s", c.schema, c.data, got, err, c.want)
		}
	}
}

func TestOnlyTheRegistrysOwnWordRefusesARecord(t *testing.T) {
	for _, c := range []struct {
		status        int
		body, failure string
	}{
		{status: 404, body: `{"error_code":40403}`},
		{status: 404, body: `{"error_code":404}`, failure: "404 Not Found: check its URL"},
		{status: 404, body: `<html>SECRET`, failure: "404 Not Found: check its URL"},
		{status: 401, body: `SECRET`, failure: "check its credentials"},
		{status: 403, body: `{"error_code":40301}`, failure: "check its credentials"},
		{status: 429, failure: "429"},
		{status: 500, body: `{"error_code":50001}`, failure: "500"},
		{status: 302, failure: "302"},
		{status: 200, body: `<html>SECRET`, failure: "does not answer as a registry"},
		{status: 200, body: `{}`, failure: "no schema"},
	} {
		d := NewDecoder(clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})))
		for _, r := range []*source.Record{{Value: framed(1, "")}, {Key: framed(1, ""), Value: []byte("{}")}} {
			refusal, err := d.Decode(t.Context(), r)
			refused, message := cmp.Or(refusal, r.KeyRefusal) != nil, fmt.Sprint(err)
			if refused != (c.failure == "") || refused != (err == nil) || !strings.Contains(message, c.failure) || strings.Contains(message, "SECRET") {
				t.Errorf("%+v: got %+v, %v", c, refusal, err)
			}
		}
	}
}

func TestBytesThatAreNoIDAreNotAskedAbout(t *testing.T) {
	d := NewDecoder(clientOf(t, http.NotFoundHandler()))
	r := &source.Record{Key: bytes.Repeat([]byte{1}, 20), Value: []byte("{}")}
	if refusal, err := d.Decode(t.Context(), r); refusal != nil || err != nil || r.KeyDecoded {
		t.Errorf("a binary key gave %+v, %v", refusal, err)
	}
	if refusal, err := d.Decode(t.Context(), &source.Record{Value: []byte("\x00\xff\xff\xff\xff")}); refusal == nil || err != nil {
		t.Errorf("a negative id gave %+v, %v", refusal, err)
	}
}

func TestASchemaIsFetchedOnce(t *testing.T) {
	recording := registrytest.Recorded()
	registry := recording.Registry()
	var asked atomic.Int32
	d := NewDecoder(clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/ids/1") {
			asked.Add(1)
		}
		registry.ServeHTTP(w, r)
	})))
	// The keys name more schemas than the cache holds.
	for n := range maxSchemas + 10 {
		r := &source.Record{Key: []byte{0, 1, 0, byte(n >> 8), byte(n), 0, 0, 0}, Value: recording.Records["avro-plain"].Value}
		if refusal, err := d.Decode(t.Context(), r); refusal != nil || err != nil || r.KeyRefusal == nil {
			t.Fatal(refusal, err)
		}
	}
	if asked.Load() != 1 || len(d.schemas) > maxSchemas {
		t.Errorf("it was fetched %d times, and the cache holds %d", asked.Load(), len(d.schemas))
	}
}

func FuzzDecodedRecordsAreJSON(f *testing.F) {
	recording := registrytest.Recorded()
	for _, r := range recording.Records {
		for size := 5; size <= len(r.Value); size += 7 {
			f.Add(r.Value[:size])
		}
		f.Add(r.Value)
	}
	d := NewDecoder(clientOf(f, recording.Registry()))
	f.Fuzz(func(t *testing.T, value []byte) {
		if !bytes.HasPrefix(value, make([]byte, 4)) {
			return
		}
		r := &source.Record{Value: value}
		if _, err := d.Decode(t.Context(), r); err != nil || r.ValueDecoded && !json.Valid(r.Value) {
			t.Fatalf("%q became %q, %v", value, r.Value, err)
		}
	})
}

func TestDamagedRecordsAreRefusedOrBecomeJSON(t *testing.T) {
	recording, random := registrytest.Recorded(), rand.New(rand.NewPCG(1, 2))
	d := NewDecoder(clientOf(t, recording.Registry()))
	const idBytes = 5
	for _, name := range []string{"avro-plain", "avro-logical", "avro-connect", "protobuf"} {
		for range 5000 {
			value := slices.Clone(recording.Records[name].Value)
			for range 1 + random.IntN(3) {
				// Small bytes are tags, lengths and counts.
				value[idBytes+random.IntN(len(value)-idBytes)] = byte(random.IntN(256) >> (3 * random.IntN(2)))
			}
			r := &source.Record{Value: value}
			if refusal, err := d.Decode(t.Context(), r); err != nil || refusal == nil && !json.Valid(r.Value) {
				t.Fatalf("%s as %q: got %s, %v", name, value, r.Value, err)
			}
		}
	}
}
