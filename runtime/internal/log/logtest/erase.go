package logtest

import (
	"encoding/json"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

var key = log.Key{Format: 1, Secret: []byte("0123456789abcdef")}

// erase records a receipt for some ids, and has it carried out.
func (f *fixture) erase(patches []log.Patch, ids ...string) {
	f.Helper()
	receipt := log.Receipt{First: 1, Patches: patches}
	for _, id := range ids {
		e := must(f.log.ByID(f.Context(), tenant, id))(f)
		receipt.Erased = append(receipt.Erased, key.Erased(&e))
	}
	f.append(event.Event{ID: log.KeyID, Type: log.TypeKey, EntityID: log.KeyID, Payload: must(json.Marshal(key))(f)})
	acks := f.append(must(receipt.Event(event.NewID(), "memrt:erasure:1"))(f))
	f.equal("the last receipt", must(f.log.Purge(f.Context(), tenant))(f), acks[0].Offset)
}

// written lists the events but the runtime's own.
func (f *fixture) written() (lines []string) {
	f.Helper()
	for _, e := range f.read(tenant, log.Filter{Types: []string{"*"}}) {
		lines = append(lines, fmt.Sprintf("%d %s %s %s", e.Offset, e.Type, e.EntityID, e.Payload))
	}
	return lines
}

func testErase(f *fixture) {
	f.equal("the last receipt", must(f.log.Purge(f.Context(), tenant))(f), uint64(0))
	f.append(note("a", "x"), note("b", "y"), note("c", "x"))
	must(f.log.Append(f.Context(), "other", []event.Event{note("a", "x"), note("b", "y")}))(f)
	f.append(note("d", "z"))
	f.erase(nil, "b", "d")
	f.acrossReopen(func() {
		must(f.log.Purge(f.Context(), tenant))(f)
		f.equal("events", f.written(), []string{`1 note.taken x {"a":1,"b":2}`, `3 note.taken x {"a":1,"b":2}`})
		f.equal("another tenant's", f.ids("other"), "a b")
		_, err := f.log.ByID(f.Context(), tenant, "b")
		f.is("by id", err, log.ErrForgotten)
		_, err = f.log.ByOffset(f.Context(), tenant, 2)
		f.is("by offset", err, log.ErrNotFound)
		f.equal("sent again", f.append(note("b", "y"), withText(note("d", "z"), 3)), []event.Ack{
			{ID: "b", Offset: 2, Duplicate: true, Forgotten: true}, {ID: "d", Offset: 4, Duplicate: true, Forgotten: true},
		})
	})
	f.equal("an erased entity is new", f.append(expecting(note("e", "y"), 0)), []event.Ack{{ID: "e", Offset: 7}})
	f.equal("problems", must(f.log.Verify(f.Context(), nil))(f).Problems, []string(nil))
}

func testPatches(f *fixture) {
	memory := func(id, eventType, payload string) event.Event {
		return event.Event{ID: id, Type: "agent.memory." + eventType, EntityID: "u", Payload: []byte(payload)}
	}
	const observed = `{"key":"k","value":1}`
	f.append(memory("a", "observed", observed), memory("b", "observed", observed), memory("c", "observed", observed),
		memory("fix", "corrected", `{"key":"k","supersedes":"a","value":2}`))
	expect := func(want ...string) {
		f.Helper()
		f.acrossReopen(func() {
			must(f.log.Purge(f.Context(), tenant))(f)
			f.equal("events", f.written(), want)
		})
	}
	const b, c = "2 agent.memory.observed u " + observed, "3 agent.memory.observed u " + observed

	f.erase([]log.Patch{{Offset: 4, Hides: 2}}, "a")
	expect(b, c, `4 agent.memory.corrected u {"key":"k","supersedes":"b","value":2}`)
	f.erase([]log.Patch{{Offset: 4, Hides: 2, StandIn: event.TypeMemoryRetracted}}, "fix")
	expect(b, c, `4 agent.memory.retracted u {"key":"k","supersedes":"b"}`)
	standIn := func() string { return must(f.log.ByOffset(f.Context(), tenant, 4))(f).ID }
	f.erase([]log.Patch{{Offset: 4, Hides: 3, StandIn: event.TypeMemoryRetracted}}, "b", standIn())
	expect(c, `4 agent.memory.retracted u {"key":"k","supersedes":"c"}`)
	f.erase(nil, "c", standIn())
	expect()
}

func testReadOutlivesAnErasure(f *fixture) {
	for i := range 40 {
		f.append(withText(note(fmt.Sprint(i), "x"), 8<<10))
	}
	var offsets []uint64
	for e, err := range f.log.Read(f.Context(), tenant, log.Filter{}) {
		f.check(err)
		offsets = append(offsets, e.Offset)
		if len(offsets) == 3 {
			f.erase(nil, "0")
		}
	}
	f.equal("events read, and the last", []any{len(offsets), offsets[len(offsets)-1]}, []any{40, uint64(40)})
}

func testGivenOffsets(f *fixture) {
	at := func(e event.Event, offset uint64) event.Event {
		e.Offset, e.Stamp = offset, event.Stamp{Standing: event.StandingTool, Source: "ci", Writer: "w", Route: event.RouteHook}
		return e
	}
	must(f.log.Append(f.Context(), "other", []event.Event{note("a", "x")}))(f)
	f.equal("acks", f.append(note("a", "x"), at(note("b", "x"), 109), note("c", "x")),
		[]event.Ack{{ID: "a", Offset: 1}, {ID: "b", Offset: 109}, {ID: "c", Offset: 110}})
	f.acrossReopen(func() {
		f.refuses(event.ErrConflict, 0, "offset", at(note("d", "x"), 110))
		f.equal("stamp", must(f.log.ByOffset(f.Context(), tenant, 109))(f).Stamp, at(event.Event{}, 0).Stamp)
	})
}
