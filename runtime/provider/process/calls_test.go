package process

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/provider"
)

func TestAnswersKeepTheirOrderAcrossRequests(t *testing.T) {
	p := supervise(t, Options{})
	texts := []string{strings.Repeat("x", 5<<20)} // Past gRPC's own limit.
	for i := range 600 {
		texts = append(texts, strings.Repeat("y", i))
	}
	vectors, err := p.Embed(t.Context(), provider.Question, texts)
	if err != nil {
		t.Fatal(err)
	}
	scores, err := p.Rerank(t.Context(), "qq", texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range texts {
		if size := float32(len(text)); !slices.Equal(vectors[i], []float32{size, 1}) || scores[i] != 2*size {
			t.Fatalf("text %d has the vector %v and the score %v", i, vectors[i], scores[i])
		}
	}
	if model, err := p.Model(t.Context()); err != nil || model != (provider.Model{Name: "fake", Dimensions: 2, MaxTokens: 9}) {
		t.Errorf("the model is %+v, %v", model, err)
	}
	if err := say(t, p, "not UTF-8: \xff"); err != nil {
		t.Error(err)
	}
	wantError(t, say(t, p, strings.Repeat("x", maxTextBytes+1)), "16777217 bytes", "limit of 16777216")
}

func TestWrongAnswersAreRefusedAndTheChildLives(t *testing.T) {
	p := supervise(t, Options{Name: "mine"})
	pid := pidOf(t, p)
	wantError(t, say(t, p, "a", "none", "b"), "provider mine: returned 2 vectors for 3 texts")
	wantError(t, say(t, p, "wide"), "3 dimensions", "declares 2")
	wantError(t, say(t, p, "a", "nan"), "NaN as value 1 of vector 1")
	wantError(t, say(t, p, "busy"), "provider mine: the GPU is busy")
	_, err := p.Rerank(t.Context(), "q", []string{"a", "none"})
	wantError(t, err, "1 scores for 2 texts")
	_, err = p.Rerank(t.Context(), "q", []string{"nan"})
	wantError(t, err, "+Inf as score 0")
	if pidOf(t, p) != pid {
		t.Error("the child was restarted")
	}
	wantError(t, say(t, supervise(t, Options{Args: []string{"reranker"}}), "a"), "has no embedder")
}

func TestUndeclaredDimensionsAreFixedByTheFirstVector(t *testing.T) {
	p := supervise(t, Options{Model: func(context.Context) (provider.Model, error) { return provider.Model{Name: "fake"}, nil }})
	if _, err := p.Model(t.Context()); err != nil || p.current != nil {
		t.Fatalf("asking for the model gave %v, or started a child", err)
	}
	pidOf(t, p)
	wantError(t, say(t, p, "wide"), "3 dimensions after one of 2")
}

func TestARestartCannotChangeTheModel(t *testing.T) {
	p := supervise(t, Options{Env: []string{"FAKE_MODEL"}})
	wantError(t, say(t, p, "exit"), "died")
	t.Setenv("FAKE_MODEL", "other")
	time.Sleep(firstBackoff)
	wantError(t, say(t, p, "a"), `now serves the model "other", not "fake"`)
}

func TestConcurrentCallsShareOneChild(t *testing.T) {
	p := supervise(t, Options{})
	pids := make([]int, 16)
	var calls sync.WaitGroup
	for i := range pids {
		calls.Go(func() { pids[i] = pidOf(t, p) })
	}
	calls.Wait()
	if len(slices.Compact(slices.Clone(pids))) != 1 {
		t.Errorf("calls reached %v", pids)
	}
}

func TestProgressArrivesAndKeepsALongCallAlive(t *testing.T) {
	var finished atomic.Bool
	p := supervise(t, Options{Stall: time.Second, Progress: func(label string, done, total int64) {
		finished.Store(label == "weights" && done == 30 && total == 30)
	}})
	if err := say(t, p, "download"); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the last report", finished.Load)
}

func TestTheChildInheritsOnlyListedVariables(t *testing.T) {
	for _, name := range []string{"MEMRT_TOKEN", "PATH_SECRET", "EXACTLY", "EXACT", "HF_HOME"} {
		t.Setenv(name, "v")
	}
	err := say(t, supervise(t, Options{Env: []string{"EXACT", "HF_*"}}), "environment")
	wantError(t, err, "EXACT=v", "HF_HOME=v", "PATH=")
	for _, name := range []string{"MEMRT_TOKEN", "PATH_SECRET", "EXACTLY"} {
		if strings.Contains(err.Error(), name) {
			t.Errorf("the child has %s", name)
		}
	}
}

func TestTokensAreCountedByAChildThatCan(t *testing.T) {
	counts, err := supervise(t, Options{Args: []string{"counting"}}).CountTokens(t.Context(), []string{"abc", ""})
	if err != nil || !slices.Equal(counts, []int{3, 0}) {
		t.Errorf("got %v, %v", counts, err)
	}
	if _, err := supervise(t, Options{}).CountTokens(t.Context(), []string{"abc"}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a child with no tokenizer gave %v", err)
	}
}

func TestAChildMayPrintAnEndlessLine(t *testing.T) {
	if err := say(t, supervise(t, Options{Stall: 20 * time.Second}), "flood"); err != nil {
		t.Error(err)
	}
}
