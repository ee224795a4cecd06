package bind

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/memrt/memrt/sdk/abi"
)

const (
	richSchema = `{"type":"object","required":["id"],"properties":{
		"id":{"type":"string","x-memrt-fallback":"old.id"},
		"n":{"type":["integer","null"]},
		"f":{"type":"number","minimum":0},
		"ok":{"type":"boolean"},
		"at":{"type":"string","format":"date-time"},
		"data":{"type":"string","contentEncoding":"base64"},
		"raw":{},
		"steps":{"type":"array","maxItems":3,"items":{"type":"object","properties":{"name":{"type":"string","enum":["a","b"]}}}},
		"tags":{"type":"object","additionalProperties":{"type":"array"}}}}`
	richPayload = `{"old":{"id":"\\\""},"n":18446744073709551615,"f":0.5,"ok":true,"at":"2024-05-08T13:56:00Z",` +
		`"data":"AQ==","raw":[{"]":"}"}],"steps":[{},{"name":"a"}],"tags":{"k":[1,null]}}`
)

func readOf(t testing.TB, payloadSchema string) *Read {
	t.Helper()
	b, err := New([]byte(manifestWith(payloadSchema)))
	if err != nil {
		t.Fatal(err)
	}
	return b.Match("t")
}

// checkRecord reads a record as docs/internals/abi.md tells a plugin to, and fails if it
// holds anything that the declaration rules out.
func checkRecord(t *testing.T, read *Read, record *Record) {
	t.Helper()
	outer := abi.NewReader(record.Bytes())
	r := abi.NewReader(outer.Bytes())
	_, _, _, _, _, _, _ = r.Uint32(), r.Uint64(), r.Time(), r.Time(), r.Bytes(), r.Bytes(), r.Bytes()
	if !conforms(&r, read.shape, true) || r.More() || outer.More() || r.Err() != nil {
		t.Fatalf("the record breaks its declaration: % x", record.Bytes())
	}
}

func conforms(r *abi.Reader, s *shape, required bool) bool {
	switch kind := r.Kind(); kind {
	case abi.Absent:
		return !required
	case abi.Null:
		return s.nullable
	case abi.False, abi.True:
		return s.kind == abi.True
	case abi.Int, abi.Uint:
		word := r.Uint64()
		return s.kind == abi.Int && (kind == abi.Int || word >= 1<<63)
	case abi.Float:
		f := r.Float64()
		return s.kind == kind && s.low <= f && f <= s.high
	case abi.String:
		return utf8.Valid(r.Bytes()) && s.kind == kind
	case abi.JSON:
		return json.Valid(r.Bytes()) && s.kind == kind
	case abi.Bytes:
		return r.Bytes() != nil && s.kind == kind
	case abi.Time:
		r.Time()
		return s.kind == kind
	default:
		return s.kind == kind && contentConforms(r, s)
	}
}

func contentConforms(r *abi.Reader, s *shape) bool {
	count := int(r.Uint32())
	if s.kind == abi.Object {
		return count == len(s.properties) &&
			!slices.ContainsFunc(s.properties, func(p property) bool { return !conforms(r, p.shape, p.required) })
	}
	for range count {
		if s.kind == abi.Map && !utf8.Valid(r.Bytes()) || !conforms(r, s.item, true) {
			return false
		}
	}
	return true
}

func TestPresentListsTheFieldsThatArrived(t *testing.T) {
	read := readOf(t, richSchema)
	var record Record
	for _, payload := range []string{richPayload, `{"old":{"id":"a"},"n":null,"steps":[{},{"name":"b"}]}`} {
		if m := read.Bind(&record, &Event{Payload: []byte(payload)}); m != nil {
			t.Fatal(m)
		}
		checkRecord(t, read, &record)
	}
	var paths []string
	for _, i := range record.Present() {
		paths = append(paths, read.Fields[i].Path)
	}
	if want := []string{"payload", "payload.id", "payload.steps", "payload.steps[].name"}; !slices.Equal(paths, want) {
		t.Errorf("got %v, want %v", paths, want)
	}
}

// A mismatch outlives an erased event in a dead letter, so it holds no value.
func TestMismatchQuotesNoValue(t *testing.T) {
	read := readOf(t, richSchema)
	for _, member := range []string{
		`"n":"424242"`, `"n":424242.5`, `"n":424242e30`, `"f":-424242`, `"at":"424242"`, `"data":"424242!"`, `"steps":[{"name":"424242"}]`,
	} {
		m := read.Bind(new(Record), &Event{Payload: []byte(`{"id":"a",` + member + `}`)})
		if m == nil || strings.Contains(m.Error(), "424242") {
			t.Errorf("%s gave %v", member, m)
		}
	}
}

func TestBoundValuesAreBounded(t *testing.T) {
	properties := make([]string, 1000)
	for i := range properties {
		properties[i] = fmt.Sprintf(`"p%d":{}`, i)
	}
	read := readOf(t, `{"type":"object","additionalProperties":{"type":"array","items":{"type":"object","properties":{`+
		strings.Join(properties, ",")+`}}}}`)
	payload := `{"v":[{}` + strings.Repeat(",{}", 70_000) + `]}`
	if m := read.Bind(new(Record), &Event{Payload: []byte(payload)}); m == nil || !strings.Contains(m.Reason, "limit of 64 MiB") {
		t.Errorf("got %v", m)
	}
}

func FuzzBind(f *testing.F) {
	f.Add([]byte(richPayload))
	f.Add([]byte(`{"id":"\ud800","n":1e19,"raw":null,"text":"\\"}`))
	read := readOf(f, richSchema)
	f.Fuzz(func(t *testing.T, payload []byte) {
		// Input that admission would refuse must only not panic.
		var record Record
		_ = read.Bind(&record, &Event{Payload: payload})
		Text("agent.memory.observed", payload)
		Text("agent.tool.observed", payload)
		new(Node).Fold(nodeCreated, payload)

		var compact bytes.Buffer
		var want map[string]json.RawMessage
		if !utf8.Valid(payload) || json.Compact(&compact, payload) != nil || json.Unmarshal(compact.Bytes(), &want) != nil {
			return
		}
		if read.Bind(&record, &Event{Payload: compact.Bytes()}) == nil {
			checkRecord(t, read, &record)
		}
		got := map[string][]byte{}
		for name, value := range members(compact.Bytes()) {
			got[string(name)] = value
		}
		for name, value := range want {
			if len(got) != len(want) || !bytes.Equal(got[name], value) {
				t.Fatalf("the members are %q, but encoding/json finds %q", got, want)
			}
		}
	})
}
