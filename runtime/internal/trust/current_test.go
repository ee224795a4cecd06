package trust_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/trust"
)

func TestIfCurrentRefusesOnlyAMemoryThatHasEnded(t *testing.T) {
	t.Parallel()
	s := &fixture{featuretest.New(t, storage.Config{})}
	ctx := t.Context()
	read := s.observeState("first", "staging", trust.Attribution{})
	s.observeState("again", "staging", trust.Attribution{})
	s.Write("other", "shop", event.MemoryObserved{Key: "owner", Value: jsonText("ops")})
	s.Node("a", map[string]any{"name": "Ledger"})
	s.Write("renamed", "node:n:a", event.NodeUpdated{Properties: map[string]any{"name": "Books"}})

	correction := trust.CorrectRequest{ID: "fix", Supersedes: "first", Value: jsonText("live"), IfCurrent: true, ExpectedOffset: &read}
	featuretest.FailsWith(t, featuretest.ErrOf(s.Trust.Correct(ctx, correction)), fault.ErrConflict, "expected_offset")
	correction.ExpectedOffset = nil
	featuretest.Must(s.Trust.Correct(ctx, correction))(t)
	if retried := featuretest.Must(s.Trust.Correct(ctx, correction))(t); !retried.Duplicate {
		t.Errorf("a retry gave %+v", retried)
	}
	for _, id := range []string{"first", "again", "a"} {
		_, err := s.Trust.Correct(ctx, trust.CorrectRequest{Supersedes: id, Value: jsonText("down"), IfCurrent: true})
		featuretest.FailsWith(t, err, fault.ErrConflict, "replaced or withdrawn")
		_, err = s.Trust.Retract(ctx, trust.RetractRequest{Supersedes: id, IfCurrent: true})
		featuretest.FailsWith(t, err, fault.ErrConflict, "replaced or withdrawn")
	}
	s.WantEvents("first again other a renamed fix")
}

func TestOfRacingCorrectionsOfTheCurrentOnlyOneIsStored(t *testing.T) {
	t.Parallel()
	s := &fixture{featuretest.New(t, storage.Config{})}
	const keys, rivals = 4, 4
	for key := range keys {
		s.Write(fmt.Sprint("f", key), "shop", event.MemoryObserved{Key: fmt.Sprint("k", key), Value: jsonText("old")})
	}
	var stored [keys]atomic.Int32
	var racing sync.WaitGroup
	for i := range keys * rivals {
		racing.Go(func() {
			_, err := s.Trust.Correct(t.Context(), trust.CorrectRequest{Supersedes: fmt.Sprint("f", i%keys), Value: jsonText(fmt.Sprint(i)), IfCurrent: true})
			if err == nil {
				stored[i%keys].Add(1)
			} else if !errors.Is(err, fault.ErrConflict) {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	for key := range keys {
		if n := stored[key].Load(); n != 1 {
			t.Errorf("the key %d has %d corrections", key, n)
		}
	}
}
