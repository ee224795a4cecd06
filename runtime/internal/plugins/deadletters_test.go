package plugins_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

func (s *fixture) limitMemory(bytes uint64) {
	s.PluginMemoryBytes = bytes
	s.Restart()
}

var misfit = event.Event{Type: "test.item", EntityID: "items", Payload: []byte(`{"n":"one"}`)}

func (s *fixture) letters() plugins.DeadLetters {
	s.T.Helper()
	return featuretest.Must(s.plugins.DeadLetters(s.T.Context(), setup.ProjectionRequest{Plugin: "probe"}))(s.T)
}

// The probe changes its state before it panics, so a missed rollback shows.
func TestRandomFaultsLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		s, random := open(t), rand.New(rand.NewPCG(seed, 0))
		s.install("plain")
		var model featuretest.Tally
		var dead uint64
		history := map[uint64]featuretest.Tally{}
		for range 8 {
			batch := make([]event.Event, 1+random.IntN(400))
			good := make([]bool, len(batch))
			for i := range batch {
				faults := []event.Event{featuretest.Item(1, "panic"), featuretest.Item(1, "reject"), misfit}
				if pick := random.IntN(150); pick < len(faults) {
					batch[i] = faults[pick]
					dead++
				} else {
					batch[i], good[i] = featuretest.Item(i, ""), true
				}
			}
			for i, ack := range featuretest.Must(s.Append(t.Context(), "", batch...))(t).Events {
				if good[i] {
					model.Fold(ack.Offset, i)
				}
				if random.IntN(300) == 0 {
					history[ack.Offset] = model
				}
			}
			s.Expect(model, map[bool]health.Health{true: health.OK, false: health.Partial}[dead == 0], dead)
			if random.IntN(3) == 0 {
				s.Restart()
			}
		}
		for offset, want := range history {
			if got, _ := s.Tally(reads.QueryRequest{AsOf: timeline.AsOfOffset(offset)}); got.Trail != want.Trail {
				t.Fatalf("seed %d, as of %d: got %+v, want %+v", seed, offset, got, want)
			}
		}
	}
}

func TestAHaltCanBeSkippedAndRetried(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("halt")
	var model featuretest.Tally
	s.AddItems(&model, 300)
	before := model
	offset := s.Add(featuretest.Item(1, "panic"))
	s.AddItems(&model, 300)
	if answer := s.Expect(before, health.Partial, 1); answer.Lag != 301 || answer.Offset != offset-1 {
		t.Errorf("got %+v", answer)
	}
	featuretest.Mentions(t, featuretest.Must(s.plugins.PluginLog(t.Context(), setup.ProjectionRequest{Plugin: "probe"}))(t).Text, "told to panic")
	if _, answer := s.Tally(reads.QueryRequest{AsOf: timeline.AsOfOffset(offset - 1)}); answer.Status != health.OK {
		t.Errorf("the past before the halt is %+v", answer)
	}

	_, err := s.plugins.Skip(t.Context(), plugins.DeadLetterRequest{Plugin: "probe", Offset: offset + 1})
	featuretest.FailsWith(t, err, fault.ErrNotFound, "not a dead letter")
	if p := featuretest.Must(s.plugins.Skip(t.Context(), plugins.DeadLetterRequest{Plugin: "probe"}))(t); p.Halted || p.Lag != 0 {
		t.Errorf("after the skip: %+v", p)
	}
	s.Restart()
	s.Expect(model, health.Partial, 1)
	featuretest.Must(s.plugins.Rebuild(t.Context(), "probe"))(t)
	featuretest.Mentions(t, s.Expect(model, health.Partial, 1).Reason, "operator")

	if p := featuretest.Must(s.plugins.Retry(t.Context(), plugins.DeadLetterRequest{Plugin: "probe", Offset: offset}))(t); !p.Halted {
		t.Errorf("after the retry: %+v", p)
	}
	s.Expect(before, health.Partial, 1)

	s.install("fixed")
	if got, answer := s.Tally(reads.QueryRequest{}); got.Count != 601 || answer.Status != health.OK {
		t.Errorf("the mended version gives %+v in %+v", got, answer)
	}
}

func TestAHigherMemoryLimitGetsPastAHalt(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.limitMemory(64 << 20)
	s.install("plain")
	var model featuretest.Tally
	s.AddItems(&model, 300)
	offset := s.Add(featuretest.Item(7, "large"))
	s.Expect(model, health.Partial, 1)
	s.limitMemory(256 << 20)
	model.Fold(offset, 7)
	s.Expect(model, health.OK, 0)
}

// The probe's query also overwrites its count, which no later answer may show.
func TestAQueryThatFaultsOrWritesLeavesNoMark(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.limitMemory(64 << 20)
	s.install("plain")
	var model featuretest.Tally
	s.AddItems(&model, 3)
	for do, reason := range map[string]string{"panic": "told to panic", "spin": "fuel", "hoard": "memory", "open": "file"} {
		_, answer := s.Tally(reads.QueryRequest{Arguments: fmt.Appendf(nil, `{"do":%q}`, do)})
		if answer.Status != health.Unavailable || answer.Result != nil {
			t.Errorf("%s: got %+v", do, answer)
		}
		featuretest.Mentions(t, answer.Reason, "probe", reason)
		s.Expect(model, health.OK, 0)
	}
}

func TestDeadLettersAreAllCountedThoughFewAreKept(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	batch := make([]event.Event, 2500)
	for i := range batch {
		batch[i] = misfit
	}
	last := s.Add(batch...)
	s.Expect(featuretest.Tally{}, health.Partial, 2500)
	if got := s.letters(); got.Total != 2500 || len(got.Letters) != 1000 || got.Letters[999].Offset != last {
		t.Errorf("got %d of %d", len(got.Letters), got.Total)
	}
}

func TestAPluginsLogSurvivesARestart(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	s.Add(featuretest.Item(1, "print"))
	s.AddItems(new(featuretest.Tally), 300)
	s.Tally(reads.QueryRequest{})
	s.Restart()
	if log := featuretest.Must(s.plugins.PluginLog(t.Context(), setup.ProjectionRequest{Plugin: "probe"}))(t); log.Text != "told to print\n" {
		t.Errorf("got %q", log.Text)
	}
}
