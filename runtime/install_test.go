package runtime_test

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestRemovingAPluginDoesNotWaitForThoseWhoWaitForIt(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	s.Add(slices.Repeat([]event.Event{featuretest.Item(1, "panic")}, event.MaxBatchEvents)...)
	waited := make(chan error)
	go func() {
		_, err := s.Query(t.Context(), runtime.QueryRequest{Plugin: "probe", Query: "state"})
		waited <- err
	}()
	awaitResident(t, s, 1)
	must(s.Remove(t.Context(), "probe"))(t)
	featuretest.FailsWith(t, <-waited, runtime.ErrNotFound, "probe")
}

func TestUpgradesUnderLoadFailNoQueryAndShowNoHalfBuiltState(t *testing.T) {
	t.Parallel()
	s := open(t, eager)
	var model featuretest.Tally
	for range 3 {
		s.AddItems(&model, 10_000)
	}
	s.install("plain")
	featuretest.Probe(t, "fixed")
	featuretest.Probe(t, "broken")

	var acknowledged, asked atomic.Int64
	acknowledged.Store(int64(model.Count))
	load, stop := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	workers.Go(func() {
		for load.Err() == nil {
			if _, err := s.Append(t.Context(), "", featuretest.Item(1, "")); err != nil {
				t.Error(err)
				return
			}
			acknowledged.Add(1)
		}
	})
	for range 2 {
		workers.Go(func() {
			for ; load.Err() == nil; asked.Add(1) {
				least := acknowledged.Load()
				var got featuretest.Tally
				answer, err := s.Query(t.Context(), runtime.QueryRequest{Plugin: "probe", Query: "state"})
				if err == nil {
					err = json.Unmarshal(answer.Result, &got)
				}
				if err != nil || answer.Status != runtime.OK || int64(got.Count) < least || got.Variant == "broken" {
					t.Errorf("with %d acknowledged: %+v in %+v, %v", least, got, answer, err)
					return
				}
			}
		})
	}
	defer workers.Wait()
	defer stop()
	serves := func(want string) {
		t.Helper()
		if got, _ := s.Tally(runtime.QueryRequest{}); got.Variant != want {
			t.Errorf("%s answers, want %s", got.Variant, want)
		}
	}
	s.install("fixed")
	serves("fixed")
	_, err := s.Install(t.Context(), runtime.InstallRequest{Module: featuretest.Probe(t, "broken")})
	featuretest.FailsWith(t, err, runtime.ErrContract, "dead letters", "a new bug")
	serves("fixed")
	must(s.Rollback(t.Context(), "probe"))(t)
	serves("plain")
	if asked.Load() == 0 {
		t.Error("no query ran meanwhile")
	}
}

func TestARemovedBuiltinSaysSoAndCanBePutBack(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Say("m", "a lantern")
	for _, name := range []string{"bm25", "catalog"} {
		must(s.Remove(t.Context(), name))(t)
		s.restart()
		arm := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "lantern"}))(t).Arms["bm25"]
		if featuretest.Mentions(t, arm.Reason, "--builtin "+name); arm.Status != runtime.Unavailable {
			t.Errorf("got %+v", arm)
		}
		must(s.Install(t.Context(), runtime.InstallRequest{Builtin: name}))(t)
		if ids := s.Hits(runtime.RecallRequest{Query: "lantern"}); len(ids) != 1 {
			t.Errorf("got %v", ids)
		}
	}
}
