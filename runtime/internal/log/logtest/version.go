package logtest

import (
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

func atVersion(e event.Event, version uint64) event.Event {
	e.ExpectedVersion = &version
	return e
}

func (f *fixture) version(entityID string) uint64 {
	f.Helper()
	return must(f.log.Version(f.Context(), tenant, entityID))(f)
}

func (f *fixture) versionsAt(entityID string, offsets ...uint64) []uint64 {
	return must(f.log.VersionsAt(f.Context(), tenant, entityID, offsets))(f)
}

func testExpectedVersion(f *fixture) {
	const field = "expected_version"
	first := atVersion(note("a", "e"), 0)
	f.append(note("x", "other"), first, note("y", "other"), note("b", "e"), first, atVersion(note("c", "e"), 2))
	f.acrossReopen(func() {
		f.equal("the version", f.version("e"), uint64(3))
		f.equal("the version with each event", f.versionsAt("e", 5, 2, 4), []uint64{3, 1, 2})
		f.equal("a retry", f.append(first)[0].Duplicate, true)
		for _, wrong := range []uint64{0, 2, 4} {
			f.refuses(event.ErrConflict, 0, field, atVersion(note("d", "e"), wrong))
		}
		f.refuses(event.ErrConflict, 1, field, atVersion(note("d", "e"), 3), atVersion(note("e", "e"), 3))
		f.refuses(event.ErrConflict, 0, field, atVersion(note("d", "new"), 1))
	})
	for version := uint64(3); version < 40; version++ {
		f.append(atVersion(note(fmt.Sprint(version), "e"), version))
	}
	must(f.log.Append(f.Context(), "elsewhere", []event.Event{first}))(f)
	f.equal("what is stored of it", must(f.log.ByID(f.Context(), tenant, "a"))(f).ExpectedVersion, (*uint64)(nil))
}

func testVersionOutlivesAnErasure(f *fixture) {
	f.append(note("a", "e"), note("b", "e"), note("c", "e"))
	f.erase([]log.Patch{{Offset: 2, Hides: 1, StandIn: event.TypeMemoryRetracted}}, "b")
	f.append(atVersion(note("d", "e"), 3))
	f.equal("the versions around an erased event", f.versionsAt("e", 1, 3), []uint64{1, 3})
	f.erase(nil, "a", "c")
	f.acrossReopen(func() { f.equal("the version with one event left", f.version("e"), uint64(4)) })
	f.erase(nil, "d")
	f.acrossReopen(func() {
		f.equal("whether it has erased events", must(f.log.HasErased(f.Context(), tenant, "e"))(f), true)
		f.equal("whether another entity has", must(f.log.HasErased(f.Context(), tenant, "other"))(f), false)
	})
	f.append(atVersion(note("again", "e"), 0))
	f.acrossReopen(func() { f.equal("the version of an entity that began again", f.version("e"), uint64(1)) })
}

func testRacingExpectedVersions(f *fixture) {
	for version := range uint64(20) {
		acks, conflicts := f.race(func(int) event.Event { return atVersion(note(event.NewID(), "e"), version) })
		f.equal("winners and conflicts", []int{len(acks), conflicts}, []int{1, writers - 1})
	}
}
