package reads_test

import (
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

func TestPagesCoverEveryEventOnce(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	var want []uint64
	for i := range 25 {
		want = append(want, s.Add(featuretest.Item(i, "")))
		featuretest.Must(s.Append(t.Context(), "other", featuretest.Item(i, "")))(t)
	}
	for _, reverse := range []bool{false, true} {
		var got []uint64
		for page := (reads.EventsPage{More: true}); page.More; {
			page = featuretest.Must(s.Events(t.Context(), reads.EventsRequest{Limit: 10, Cursor: page.Cursor, Reverse: reverse}))(t)
			for _, e := range page.Events {
				got = append(got, e.Offset)
			}
		}
		if reverse {
			slices.Reverse(got)
		}
		if !slices.Equal(got, want) {
			t.Errorf("reverse %v: got %v, want %v", reverse, got, want)
		}
	}
	if page := featuretest.Must(s.Events(t.Context(), reads.EventsRequest{AsOf: timeline.AsOfOffset(0)}))(t); page.Count != 0 {
		t.Errorf("as of 0 there are %d events", page.Count)
	}
}

func TestFollowingWaitsForAMatch(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	pages := make(chan reads.EventsPage)
	go func() {
		page, _ := s.Events(t.Context(), reads.EventsRequest{Types: []string{"agent.*"}, Wait: time.Minute})
		pages <- page
	}()
	s.Add(featuretest.Item(1, ""))
	s.Say("wanted", "hello")
	if page := <-pages; page.Count != 1 || page.Events[0].ID != "wanted" {
		t.Errorf("got %+v", page)
	}
}

func TestBadQuestionsAreNamed(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	ask := func(plugin, query, arguments string) error {
		_, err := s.Query(t.Context(), reads.QueryRequest{Plugin: plugin, Query: query, Arguments: []byte(arguments)})
		return err
	}
	featuretest.FailsWith(t, ask("graf", "stats", ""), fault.ErrNotFound, "graph")
	featuretest.FailsWith(t, ask("graph", "stat", ""), fault.ErrNotFound, "stats")
	featuretest.FailsWith(t, ask("graph", "neighbors", `{}`), fault.ErrInvalid, "id is missing")
	featuretest.FailsWith(t, ask("graph", "neighbors", `{"id":"a","dept":2}`), fault.ErrInvalid, "dept", "depth")
	featuretest.FailsWith(t, ask("graph", "neighbors", `{"id":`), fault.ErrInvalid, "not JSON")
	featuretest.FailsWith(t, ask("graph", "neighbors", `{"id":"nobody"}`), fault.ErrInvalid, "nobody")
}

func TestAReadWaitsLongerWhilePluginsAreCompiledUnlessItSays(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{})
	s.Say("said", "The staging host is alder")
	s.Reads.Wait = time.Nanosecond
	waits := func(given time.Duration) bool {
		return time.Until(featuretest.Must(s.Reads.Point(t.Context(), "", timeline.AsOf{}, given))(t).Deadline) > 0
	}
	compiled := s.Reads.WaitLonger(time.Hour)
	if answer := featuretest.Must(s.Query(t.Context(), reads.QueryRequest{Plugin: "catalog", Query: "allow"}))(t); answer.Status != health.OK {
		t.Errorf("the first answer is %s: %s", answer.Status, answer.Reason)
	}
	if !waits(0) || waits(time.Nanosecond) {
		t.Error("the longer wait does not hold for just the reads that give none")
	}
	compiled()
	if waits(0) {
		t.Error("the longer wait outlasts the compiling")
	}
}
