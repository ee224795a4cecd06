package plugins_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

func TestInstallBackfillsAndAnswersForAnyPast(t *testing.T) {
	t.Parallel()
	s := open(t)
	var model featuretest.Tally
	history := map[uint64]featuretest.Tally{0: {}}
	for range 40 {
		history[s.AddItems(&model, 1000)] = model
		history[s.Say(fmt.Sprint(model.Count), "not for this plugin")] = model
		featuretest.Must(s.Append(t.Context(), "other", featuretest.Item(1, ""), featuretest.Item(2, "")))(t)
	}
	if installed := s.install("plain"); installed.Folded != 40_080 {
		t.Errorf("folded %d events", installed.Folded)
	}
	if n := len(featuretest.Checkpoints(s.Storage.Dir, "probe")); n < 3 {
		t.Errorf("the backfill left %d checkpoints", n)
	}
	s.Restart()
	s.Expect(model, health.OK, 0)
	for offset, want := range history {
		got, answer := s.Tally(reads.QueryRequest{AsOf: timeline.AsOfOffset(offset)})
		got.Variant = ""
		if got != want || answer.Status != health.OK || answer.Offset > offset {
			t.Fatalf("as of %d: got %+v in %+v, want %+v", offset, got, answer, want)
		}
	}
}

func TestAsOfATimeMeansRecordedByThen(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	first, backdated := featuretest.Item(1, ""), featuretest.Item(2, "")
	first.ID, backdated.Timestamp = "first", time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	s.Add(first)
	then := featuretest.Must(s.Reads.Event(t.Context(), "", "first"))(t).RecordedAt
	time.Sleep(2 * time.Millisecond)
	s.Add(backdated)
	for at, want := range map[time.Time]int{then.Add(-time.Hour): 0, then: 1, then.Add(time.Hour): 2} {
		if got, _ := s.Tally(reads.QueryRequest{AsOf: timeline.AsOfTime(at)}); got.Count != want {
			t.Errorf("as of %v: %d events, want %d", at, got.Count, want)
		}
	}
}

func TestAnOlderCheckpointCatchesUp(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	var model featuretest.Tally
	saved := s.AddItems(&model, 500)
	s.Expect(model, health.OK, 0)
	s.Restart()
	s.AddItems(&model, 10)
	s.Restart()
	s.Expect(model, health.OK, 0)
	if p := s.projection("probe"); p.Checkpoint != saved || len(p.Warnings) != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestACheckpointOfAnotherHistoryIsNotUsed(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	s.Close()
	logDir, backup := filepath.Join(s.Storage.Dir, "log"), filepath.Join(t.TempDir(), "log")
	if err := os.CopyFS(backup, os.DirFS(logDir)); err != nil {
		t.Fatal(err)
	}
	s.Restart()
	lost := featuretest.Tally{Count: 1000}
	s.AddItems(&lost, 500)
	s.Tally(reads.QueryRequest{})
	s.Close()

	if err := os.RemoveAll(logDir); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(backup, logDir); err != nil {
		t.Fatal(err)
	}
	s.Restart()
	var model featuretest.Tally
	s.AddItems(&model, 600)
	s.Expect(model, health.OK, 0)
	featuretest.Mentions(t, fmt.Sprint(s.projection("probe").Warnings), "another history")
}

func TestTheLogAloneBringsEverythingBack(t *testing.T) {
	t.Parallel()
	s := open(t)
	var model featuretest.Tally
	s.AddItems(&model, 300)
	s.install("plain")
	s.Close()
	if err := os.RemoveAll(filepath.Join(s.Storage.Dir, "projections")); err != nil {
		t.Fatal(err)
	}
	s.Restart()
	s.Expect(model, health.OK, 0)
}

func TestAnAnswerThatCannotWaitSaysSo(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	s.Add(featuretest.Item(1, ""))
	s.Tally(reads.QueryRequest{})
	s.Add(featuretest.Item(2, "spin"), featuretest.Item(3, ""))
	_, answer := s.Tally(reads.QueryRequest{Wait: time.Millisecond})
	if answer.Status == health.OK || answer.Lag != 2 {
		t.Errorf("got %+v", answer)
	}
	featuretest.Mentions(t, answer.Reason, "probe", "2 events behind")
}
