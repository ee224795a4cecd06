// Package logtest is the conformance suite that every [log.Log] must pass.
//
// It may import internal/log, runtime/event and sdk/abi.
package logtest

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// A Backend makes empty storage for a test, and returns the function that opens
// the log in it. The suite closes a log before it opens the storage again.
type Backend func(t *testing.T) (open func() (log.Log, error))

// Run runs the suite.
func Run(t *testing.T, backend Backend) {
	for _, test := range []struct {
		name string
		run  func(*fixture)
	}{
		{"Empty", testEmpty},
		{"RoundTrip", testRoundTrip},
		{"Names", testNames},
		{"Times", testTimes},
		{"LargeEvent", testLargeEvent},
		{"Bounds", testBounds},
		{"Duplicates", testDuplicates},
		{"ConflictingID", testConflictingID},
		{"ExpectedOffset", testExpectedOffset},
		{"ExpectedVersion", testExpectedVersion},
		{"VersionOutlivesAnErasure", testVersionOutlivesAnErasure},
		{"RacingExpectedVersions", testRacingExpectedVersions},
		{"Validity", testValidity},
		{"TimeStepsBack", testTimeStepsBack},
		{"GivenOffsets", testGivenOffsets},
		{"Erase", testErase},
		{"Patches", testPatches},
		{"ReadOutlivesAnErasure", testReadOutlivesAnErasure},
		{"Queries", testQueries},
		{"ReadIsASnapshot", testReadIsASnapshot},
		{"Wait", testWait},
		{"Cancel", testCancel},
		{"Close", testClose},
		{"RacingRetries", testRacingRetries},
		{"RacingExpectedOffsets", testRacingExpectedOffsets},
		{"FollowerMissesNothing", testFollowerMissesNothing},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := &fixture{T: t, backend: backend, open: backend(t)}
			f.log = must(f.open())(f)
			defer func() { f.check(f.log.Close()) }()
			test.run(f)
		})
	}
}

const tenant = "acme"

type fixture struct {
	*testing.T
	backend Backend
	open    func() (log.Log, error)
	log     log.Log
}

func must[T any](value T, err error) func(*fixture) T {
	return func(f *fixture) T {
		f.Helper()
		f.check(err)
		return value
	}
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Fatalf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (f *fixture) is(what string, err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("%s: got error %v, want %v", what, err, want)
	}
}

// acrossReopen runs checks, opens the log anew, and runs them again.
func (f *fixture) acrossReopen(checks func()) {
	checks()
	f.check(f.log.Close())
	f.log = must(f.open())(f)
	checks()
}

func (f *fixture) append(batch ...event.Event) []event.Ack {
	f.Helper()
	return must(f.log.Append(f.Context(), tenant, batch))(f)
}

func (f *fixture) read(tenant string, filter log.Filter) (events []event.Event) {
	f.Helper()
	for e, err := range f.log.Read(f.Context(), tenant, filter) {
		f.check(err)
		events = append(events, e)
	}
	return events
}

func (f *fixture) ids(tenant string) string {
	f.Helper()
	var ids []string
	for _, e := range f.read(tenant, log.Filter{}) {
		ids = append(ids, e.ID)
	}
	return strings.Join(ids, " ")
}

// refuses checks that a batch is refused as stated, and that none of it is stored.
func (f *fixture) refuses(kind error, index int, field string, batch ...event.Event) {
	f.Helper()
	before := f.ids(tenant)
	_, err := f.log.Append(f.Context(), tenant, batch)
	var refusal *event.Error
	if !errors.As(err, &refusal) {
		f.Fatalf("got %v, want a refusal", err)
	}
	f.equal("refusal", []any{refusal.Kind, refusal.Index, refusal.Field}, []any{kind, index, field})
	f.equal("events after a refusal", f.ids(tenant), before)
}

func note(id, entityID string) event.Event {
	return event.Event{ID: id, Type: "note.taken", EntityID: entityID, Payload: []byte(`{"a":1,"b":2}`)}
}

func expecting(e event.Event, offset uint64) event.Event {
	e.ExpectedOffset = &offset
	return e
}

func withText(e event.Event, textBytes int) event.Event {
	e.Payload = fmt.Appendf(nil, `{"text":"%s"}`, strings.Repeat("x", textBytes))
	return e
}
