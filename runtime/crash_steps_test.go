package runtime_test

import (
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log/segment"
)

// checkpointEvents is enough for a projection to write a checkpoint as it closes.
const checkpointEvents = 256

func (s *simulation) step() {
	m := s.tenants[s.random.IntN(3)/2]
	switch choice := s.random.IntN(16); {
	case choice < 2:
		s.append(m, checkpointEvents)
		s.query(m)
	case choice < 6:
		s.append(m, 1+s.random.IntN(3))
	case choice < 7:
		s.resend(m)
	case choice < 10:
		s.forget(m)
	case choice < 12:
		s.install(s.random.IntN(3))
	case choice < 13:
		s.maintain()
	default:
		s.query(m)
	}
}

func eventsOf(notes []*simNote) (events []event.Event) {
	for _, n := range notes {
		events = append(events, n.Event)
	}
	return events
}

func (s *simulation) append(m *tenantModel, count int) {
	batch := make([]*simNote, count)
	for i := range batch {
		s.secrets++
		id := fmt.Sprintf("secret%d.", s.secrets)
		text := id
		if s.random.IntN(40) == 0 {
			text = "!" + id
		}
		batch[i] = &simNote{Event: trailEvent(id, fmt.Sprint("entity", s.random.IntN(20)), text), secret: s.secrets}
	}
	appended, err := s.store.Append(s.t.Context(), m.name, eventsOf(batch)...)
	// Any other failure means that nothing was stored.
	if !s.allow("append", err) && !errors.Is(err, segment.ErrWritesRefused) {
		return
	}
	for i, n := range batch {
		if n.doubtful = err != nil; err == nil {
			n.Offset = appended.Events[i].Offset
		}
	}
	m.batches = append(m.batches, batch)
}

// resend sends an acknowledged batch again, which stores nothing, even if it was erased.
func (s *simulation) resend(m *tenantModel) {
	if len(m.batches) == 0 {
		return
	}
	batch := m.batches[s.random.IntN(len(m.batches))]
	if batch[0].doubtful {
		return
	}
	events := eventsOf(batch)
	for i := range events {
		events[i].Offset = 0
	}
	if appended, err := s.store.Append(s.t.Context(), m.name, events...); s.allow("resend", err) && appended.Appended != 0 {
		s.t.Fatalf("sending %s again stored %d events", batch[0].ID, appended.Appended)
	}
}

func (s *simulation) forget(m *tenantModel) {
	notes := m.notes(func(n *simNote) bool { return !n.doubtful && !n.erased })
	if len(notes) == 0 {
		return
	}
	target, byEntity := notes[s.random.IntN(len(notes))], s.random.IntN(2) == 0
	request := runtime.ForgetRequest{Tenant: m.name, IDs: []string{target.ID}}
	if byEntity {
		request.IDs, request.EntityID = nil, target.EntityID
	}
	notes = slices.DeleteFunc(notes, func(n *simNote) bool { return n != target && (!byEntity || n.EntityID != target.EntityID) })
	if _, err := s.store.Forget(s.t.Context(), request); !s.allow("forget", err) {
		m.begun = append(m.begun, notes)
		return
	}
	for _, n := range notes {
		n.erased = true
	}
	m.wantGone(s.t, s.disk.IfCrashed(s.random.Uint64()))
}

func (s *simulation) install(n int) {
	_, err := s.store.Install(s.t.Context(), runtime.InstallRequest{Module: trailIn(s.t, s.keeping, n), Force: true})
	s.changeVersion("install", fmt.Sprint("1.0.", n), err)
}

// maintain throws the plugin's checkpoints away, in one of the two ways.
func (s *simulation) maintain() {
	if s.version() == "" {
		return
	}
	if s.random.IntN(3) > 0 {
		_, err := s.store.Rebuild(s.t.Context(), "trail")
		s.allow("rebuild", err)
		return
	}
	_, err := s.store.Remove(s.t.Context(), "trail")
	s.changeVersion("remove", "", err)
}

func (s *simulation) changeVersion(what, version string, err error) {
	if s.allow(what, err) && len(s.versions) == 1 {
		s.versions = nil
	}
	if s.versions = append(s.versions, version); err == nil && s.version() != version {
		s.t.Fatalf("after the %s the version is %q, not %q", what, s.version(), version)
	}
}

// version returns that of the plugin, which is empty if it is not installed.
func (s *simulation) version() (version string) {
	for _, p := range must(s.store.Plugins(s.t.Context()))(s.t) {
		version = p.Version
	}
	if !slices.Contains(s.versions, version) {
		s.t.Fatalf("the version is %q, and the model has %q", version, s.versions)
	}
	return version
}

func (s *simulation) read(m *tenantModel, final bool) (_ []event.Event, ok bool) {
	page, err := s.store.Events(s.t.Context(), runtime.EventsRequest{Tenant: m.name, Limit: 10_000})
	if ok = s.allow("read", err); ok {
		m.match(s.t, page.Events, final)
	}
	return page.Events, ok
}

// query holds the plugin's present, or a moment of its past, to the log.
func (s *simulation) query(m *tenantModel) {
	events, ok := s.read(m, false)
	if !ok || s.version() == "" {
		return
	}
	request := runtime.QueryRequest{Tenant: m.name, Plugin: "trail", Query: "state"}
	if len(events) > 0 && s.random.IntN(4) == 0 {
		events = events[:1+s.random.IntN(len(events))]
		request.AsOf = runtime.AsOfOffset(events[len(events)-1].Offset)
	}
	answer, err := s.store.Query(s.t.Context(), request)
	if !s.allow("query", err) {
		return
	}
	want, deadLetters := trailOf(events)
	// An answer may be behind only if it says that the disk is why.
	if excused := answer.Status != runtime.OK && s.blamesTheDisk(answer.Reason); !excused &&
		(string(answer.Result) != want || answer.DeadLetters != deadLetters || (answer.Status == runtime.OK) != (deadLetters == 0)) {
		s.t.Fatalf("%s as of %q answers %s, %s with %d dead letters (%s); want %s with %d",
			m.name, request.AsOf, answer.Result, answer.Status, answer.DeadLetters, answer.Reason, want, deadLetters)
	}
}
