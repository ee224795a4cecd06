package timeline_test

import (
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log/segment"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const day = 24 * time.Hour

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// A history is a log whose clock a test sets, in days from the start.
type history struct {
	*testing.T
	timeline.Tenant
}

func newHistory(t *testing.T) *history {
	h := &history{T: t}
	l, err := segment.Open("/log", segment.Options{FS: vfs.NewMem(), Now: func() time.Time { return h.Now }})
	h.check(err)
	t.Cleanup(func() { h.check(l.Close()) })
	h.Tenant = timeline.Tenant{Log: l, Name: "acme"}
	return h
}

func (h *history) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *history) on(days time.Duration) *history {
	h.Now = start.Add(days * day)
	return h
}

func (h *history) write(id string) {
	h.Helper()
	_, err := h.Log.Append(h.Context(), h.Name, []event.Event{{ID: id, Type: "noted", EntityID: "e"}})
	h.check(err)
}

func (h *history) wantAsOf(days time.Duration, want uint64) {
	h.Helper()
	got, err := h.AsOf(h.Context(), start.Add(days*day))
	if h.check(err); got != want {
		h.Errorf("as of day %d is offset %d, want %d", days, got, want)
	}
}

func (h *history) wantOlderThan(days time.Duration, want string) {
	h.Helper()
	var ids []string
	for e, err := range h.OlderThan(h.Context(), days*day, "noted") {
		h.check(err)
		ids = append(ids, e.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		h.Errorf("older than %d days are %q, want %q", days, got, want)
	}
}

func TestAnEventDatedAheadCountsFromTheNextOne(t *testing.T) {
	h := newHistory(t)
	h.on(0).write("first")
	h.on(9000).write("ahead")
	h.on(10).write("next")
	h.on(20).write("last")
	h.on(45).wantAsOf(5, 1)
	h.wantAsOf(15, 3)
	h.wantOlderThan(40, "first")
	h.wantOlderThan(30, "first ahead next")
}

func TestAnIdleTenantDatedAheadAgesFromItsSighting(t *testing.T) {
	h := newHistory(t)
	h.on(9000).write("ahead")
	h.on(10).wantAsOf(10, 1)
	h.wantOlderThan(1, "")
	h.check(h.Sight(t.Context()))
	h.check(h.on(20).Sight(t.Context()))
	h.on(45).wantAsOf(9, 0)
	h.wantAsOf(10, 1)
	h.wantOlderThan(40, "")
	h.wantOlderThan(30, "ahead")
}

func TestAClockThatWasBehindAgesNothing(t *testing.T) {
	h := newHistory(t)
	h.on(0).write("old")
	h.on(40).write("young")
	h.on(-20_000).write("unset")
	h.check(h.Sight(t.Context()))
	h.on(45).wantAsOf(5, 1)
	h.on(-300).write("behind")
	h.on(45).wantOlderThan(30, "old")
}
