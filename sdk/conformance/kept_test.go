package conformance

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// These come from docs/internals/abi.md, and not from the host's code.
const (
	tagSeal, tagSegment, tagAsOf uint32 = 9, 10, 11

	kindAbsent, kindNull, kindTrue, kindUint, kindFloat byte = 0, 1, 3, 5, 6
	kindBytes, kindTime, kindMap, kindJSON              byte = 8, 9, 11, 13
)

// tableHost notes a guest's calls on its tables, and gives the results that it was told to.
type tableHost struct {
	calls   []string
	results [][]byte
	pending []byte
}

func (h *tableHost) offer(host wazero.HostModuleBuilder) {
	note := func(m api.Module, name string, table uint32, places ...uint32) {
		var parts [][]byte
		for place := range slices.Chunk(places, 2) {
			part, _ := m.Memory().Read(place[0], place[1])
			parts = append(parts, part)
		}
		h.calls = append(h.calls, tableCall(name, table, parts...))
	}
	reading := func(name string) any {
		return func(_ context.Context, m api.Module, table, address, size uint32) int32 {
			note(m, name, table, address, size)
			h.pending, h.results = h.results[0], h.results[1:]
			if h.pending == nil {
				return -1
			}
			return int32(len(h.pending))
		}
	}
	for name, function := range map[string]any{
		"table_get": reading("get"), "table_scan": reading("scan"),
		"table_put":    func(_ context.Context, m api.Module, table, k, kn, r, rn uint32) { note(m, "put", table, k, kn, r, rn) },
		"table_delete": func(_ context.Context, m api.Module, table, k, kn uint32) { note(m, "delete", table, k, kn) },
		"table_result": func(_ context.Context, m api.Module, address uint32) { m.Memory().Write(address, h.pending) },
	} {
		host.NewFunctionBuilder().WithFunc(function).Export(name)
	}
}

func tableCall(name string, table uint32, parts ...[]byte) string {
	return fmt.Sprintf("%s %d %q", name, table, parts)
}

func (h *tableHost) wantCalls(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(h.calls, want) {
		t.Errorf("got the calls\n%s\nwant\n%s", strings.Join(h.calls, "\n"), strings.Join(want, "\n"))
	}
	h.calls = nil
}

func TestTheBytesOfTableCalls(t *testing.T) {
	count := func(n uint64) []byte { return encode(kindInt, n) }
	row := encode(kindObject, uint32(11),
		kindString, "é", kindTime, int64(-1), uint32(5), kindBytes, "\xff", kindAbsent, kindTrue,
		kindMap, uint32(2), "a", kindList, uint32(2), kindNull, kindString, "x", "b", kindList, uint32(0),
		kindString, "very_high", kindJSON, `{"n":1.50}`, kindInt, int64(-2), kindFloat, 0.5, kindUint, uint64(math.MaxUint64))
	var times [24]byte
	rowRecord := append(encode(uint32(2), uint64(3), times, "id", "row", "thing:1", kindObject, uint32(1)), row...)
	eachKeeper(t, "tables", func(t *testing.T, module []byte) {
		h := &tableHost{results: [][]byte{nil, count(41), encode("next", "a\x7f1", count(1)), encode("last"), encode("", "a\x7f0", count(2))}}
		g := instantiate(t, module, h.offer)
		for _, record := range [][]byte{wordRecord(1, "a"), wordRecord(2, ""), rowRecord} {
			wantBytes(t, g.call("apply", encode(tagEvents, encode(record))), encode(tagApplied, encode(uint32(1))))
		}
		h.wantCalls(t, tableCall("get", 0, []byte("a")), tableCall("put", 0, []byte("a"), count(1)),
			tableCall("get", 0, nil), tableCall("put", 0, nil, count(42)), tableCall("put", 1, []byte("id"), row))

		// A page may be empty and still not be the last.
		descendingPrefix := encode(kindObject, uint32(4), kindTrue, kindAbsent, kindString, "a\x7f", kindAbsent)
		wantBytes(t, g.call("query", encode(tagQuery, "scan", tagArguments, descendingPrefix)), encode(tagResult, "\"a\x7f1=1 a\x7f0=2\""))
		page := func(limit uint32, cursor string) string {
			return tableCall("scan", 0, encode(limit, uint32(1), "a\x7f", "a\x80", cursor))
		}
		h.wantCalls(t, page(8, ""), page(32, "next"), page(128, "last"))
	})
}

func TestTablesInTheHost(t *testing.T) {
	const row = `{"flag": true, "signed": -9223372036854775808, "unsigned": 18446744073709551615, "single": 0.1, "Text": "记忆", "blob": "AP8=",
		"at": "9999-12-31T23:59:59.999999999Z", "level": "low", "raw": null, "groups": {"": [null]}, "either": null}`
	events, many := words("a", "ab", "a", "reject", "panic", "b", "gone", strings.Repeat("x", 4097)), []string{}
	for n := range 50 {
		events, many = append(events, words(fmt.Sprint("n", 10+n))...), append(many, fmt.Sprintf("n%d=1", 10+n))
	}
	events = append(events, emit("unsaid", `{"word": "gone"}`), emit("row", row), event.Event{Type: "word", EntityID: "thing:2", Payload: []byte(`{"word": "b"}`)})
	eachKeeper(t, "tables", func(t *testing.T, module []byte) {
		outcome := run(t, try(t, module, events...), runtime.Conditions{},
			`scan {"to": "n"}`, `scan {"prefix": "a", "descending": true}`, `scan {"from": "n"}`, `scan {"from": "b", "to": "a"}`,
			`count {"word": "a"}`, "rows", `count {"word": "b"}`, `write {"word": "c"}`)
		wantDeadLetters(t, outcome, "4 rejected", "5 trapped", "8 over_limit")
		wantText(t, outcome.DeadLetters[2].Reason, "a key of the table counts is 4097 bytes")
		for i, want := range []string{`"a=2 ab=1 b=1 b=1"`, `"ab=1 a=2"`, `"` + strings.Join(many, " ") + `"`, `""`, "2", "[" + row + "]"} {
			wantResult(t, outcome.Replies[i], want)
		}
		wantText(t, outcome.Replies[6].Error, "several entities")
		wantText(t, outcome.Replies[7].Error, "a query cannot write")
	})
}

func TestTheBytesOfSegmentsAndAsOf(t *testing.T) {
	none, noArguments := encode(tagApplied, encode(uint32(0))), encode(tagArguments, encode(kindObject, uint32(0)))
	eachKeeper(t, "segments", func(t *testing.T, module []byte) {
		g := instantiate(t, module, new(tableHost).offer) // In Go, the two plugins are one program.
		wantBytes(t, g.call("apply", encode(tagSeal, "")), append(none, encode(tagSegment, "")...))
		wantBytes(t, g.call("apply", encode(tagSegment, "")), none)
		wantBytes(t, g.call("apply", encode(tagSegment, "\x01\x03")), none)
		wantBytes(t, g.call("apply", encode(tagSegment, "reject")), append(none, encode(tagError, "that word is refused")...))
		g.call("apply", encode(tagEvents, encode(wordRecord(5, "a"))))
		wantBytes(t, g.call("apply", encode(tagSeal, "")), append(none, encode(tagSegment, "\x01\x03\x05")...))

		ask := func(sections ...any) []byte { return g.call("query", append(encode(sections...), noArguments...)) }
		wantBytes(t, ask(tagQuery, "offsets"), encode(tagResult, "[1,3,5]"))
		wantBytes(t, ask(tagQuery, "offsets", tagAsOf, encode(uint64(3))), encode(tagResult, "[1,3]"))
		wantBytes(t, ask(tagQuery, "offsets", tagAsOf, encode(uint64(0))), encode(tagResult, "[]"))
		for _, reply := range [][]byte{ask(tagQuery, "count", tagAsOf, encode(uint64(3))), ask(tagQuery, "offsets", tagAsOf, "short")} {
			if !bytes.HasPrefix(reply, encode(tagError)) {
				t.Errorf("got %q, want an error", reply)
			}
		}
	})
}

func TestSegmentsInTheHost(t *testing.T) {
	eachKeeper(t, "segments", func(t *testing.T, module []byte) {
		outcome := run(t, try(t, module, words("a", "b", "c", "d")...), runtime.Conditions{RestoreAfter: []uint64{1, 3}, AsOf: 2}, "offsets", "count")
		wantResult(t, outcome.Replies[0], "[1, 2]")
		wantResult(t, outcome.Replies[1], "4")
	})
}
