package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// withModel has the binary use the real local models for one test, which must
// not be parallel. They come from the user's own Hugging Face cache.
func withModel(t *testing.T) {
	t.Helper()
	if os.Getenv("MEMRT_TEST_MODEL") != "1" {
		t.Skip("set MEMRT_TEST_MODEL=1 to run the real model")
	}
	before := environment
	t.Cleanup(func() { environment = before })
	environment = append(slices.Clone(before), "MEMRT_EMBEDDER=local")
	if home, err := os.UserHomeDir(); err == nil && os.Getenv("HF_HOME") == "" {
		environment = append(environment, "HF_HOME="+filepath.Join(home, ".cache", "huggingface"))
	}
	memrt[any](t, "provider", "check")
}

var designNotes = map[string]string{
	"wrong-fix": "When uptime suffers, add a database is usually the wrong fix: it is one more part that can fail",
	"index":     "Add an index to the orders database before the report query goes live",
	"target":    "The availability target for checkout is 99.9% a month",
	"backup":    "The database is backed up every night at two",
	"limit":     "Rate limiting lives in src/auth/middleware.ts and allows each token 100 calls a minute",
	"review":    "Pull requests need one review before they merge",
	"cache":     "A cache hides a slow query until the day it is cold",
	"queue":     "Put a queue between services that fail at different times",
	"retry":     "Retries without an idempotency key charge customers twice",
	"login":     "The login page is rendered by src/auth/page.tsx",
	"oncall":    "Being paged at night hurts, so the rota changes weekly",
	"flags":     "Add a feature flag for any change that is hard to undo",
}

var chatter = []string{
	"Can you move the planning meeting to Thursday?",
	"The customer sent two feature requests this morning.",
	"What is the exchange rate that we use for invoices in euros?",
	"I renamed src/billing/invoice.ts, so pull before you start.",
	"The build is green again.",
	"Thanks, that fixed it.",
}

func TestModelFindsByMeaningWordsAndFileName(t *testing.T) {
	withModel(t)
	dir := t.TempDir()
	d := serve(t, dir)
	for id, text := range designNotes {
		_, err := d.Remember(t.Context(), runtime.RememberRequest{ID: id, Text: text})
		must(t, err)
	}
	for _, text := range chatter {
		message, err := event.New("chat", event.MessageRecorded{Speaker: "user", Text: text})
		must(t, err)
		_, err = d.Append(t.Context(), "", message)
		must(t, err)
	}
	for query, want := range map[string]string{
		"should I add a database when availability hurts?": "wrong-fix",
		"rate limiting":             "limit",
		"throttle abusive requests": "limit",
		"middleware.ts":             "limit",
	} {
		for _, flags := range [][]string{nil, {"--rerank"}} {
			recalled := memrt[runtime.Recalled](t, append([]string{"recall", query, "--data", dir}, flags...)...)
			for name, arm := range recalled.Arms {
				if arm.Status != runtime.OK {
					t.Errorf("%s: %+v", name, arm)
				}
			}
			for _, hit := range recalled.Hits {
				if hit.OutdatedBy != "" {
					t.Errorf("%q %v: %s is outdated by %s, which is about something else", query, flags, hit.ID, hit.OutdatedBy)
				}
			}
			if len(recalled.Arms) != 3+len(flags) || len(recalled.Hits) == 0 || recalled.Hits[0].ID != want {
				t.Errorf("%q %v: got %+v from %v, want %s first", query, flags, recalled.Hits, recalled.Arms, want)
			} else if reranked := recalled.Hits[0].Shares["rerank"] > 0; reranked != (flags != nil) {
				t.Errorf("%q %v: the shares are %v", query, flags, recalled.Hits[0].Shares)
			}
		}
	}
	d.stop(t)
}

func TestModelKilledInMidBackfillLosesNothing(t *testing.T) {
	withModel(t)
	d := serve(t, t.TempDir())
	events := make([]event.Event, 1500)
	for i := range events {
		var err error
		events[i], err = event.New("chat", event.MessageRecorded{Speaker: "user", Text: fmt.Sprintf("Order %d was sent to the wrong address again.", i)})
		must(t, err)
		events[i].ID = fmt.Sprint("order-", i)
	}
	_, err := d.Append(t.Context(), "", events...)
	must(t, err)
	derived := runtime.EventsRequest{Types: []string{event.TypeEmbeddingDerived}, Limit: 10_000, Wait: time.Minute}
	_, err = d.Events(t.Context(), derived)
	must(t, err)
	must(t, syscall.Kill(childOf(t, d.cmd.Process.Pid), syscall.SIGKILL))
	if page, err := d.Events(t.Context(), derived); err != nil || page.Count == 0 || page.Count == len(events) {
		t.Fatalf("the kill came with %d events embedded, which is not in mid-backfill: %v", page.Count, err)
	}

	status, err := d.Sync(t.Context(), runtime.StatusRequest{})
	must(t, err)
	page, err := d.Events(t.Context(), derived)
	must(t, err)
	if status.Status != runtime.OK || page.Count != len(events) {
		t.Errorf("%d of %d events are embedded: %+v", page.Count, len(events), status.Embedding)
	}
	embeddings := map[string]int{}
	for _, e := range page.Events {
		var embedding event.EmbeddingDerived
		must(t, json.Unmarshal(e.Payload, &embedding))
		embeddings[embedding.SourceID]++
	}
	for _, e := range events {
		if embeddings[e.ID] != 1 {
			t.Fatalf("%s has %d embeddings", e.ID, embeddings[e.ID])
		}
	}
	child := childOf(t, d.cmd.Process.Pid)
	d.stop(t)
	if syscall.Kill(child, 0) == nil {
		t.Error("the provider outlived the daemon")
	}
}

// childOf returns the one child of a daemon that this test started.
func childOf(t *testing.T, parent int) int {
	t.Helper()
	printed, err := exec.Command("pgrep", "-P", strconv.Itoa(parent)).Output()
	must(t, err)
	child, err := strconv.Atoi(strings.TrimSpace(string(printed)))
	must(t, err)
	return child
}

func TestModelJoinsTheDemo(t *testing.T) {
	withModel(t)
	tour := memrt[struct {
		Steps []struct{ Result json.RawMessage }
	}](t, "demo")
	if len(tour.Steps) != 11 {
		t.Fatalf("the tour has %d steps", len(tour.Steps))
	}
	var recalled runtime.Recalled
	must(t, json.Unmarshal(tour.Steps[9].Result, &recalled))
	if len(recalled.Hits) == 0 || !strings.Contains(recalled.Hits[0].Text, "charged twice") {
		t.Errorf("recall by meaning gave %+v", recalled)
	}
	var written runtime.Context
	must(t, json.Unmarshal(tour.Steps[10].Result, &written))
	if written.Status != runtime.OK || written.Index == "" || len(written.Vectors) == 0 || len(written.Nodes) == 0 {
		t.Errorf("a part of L2 is missing: %+v", written)
	}
}

func TestModelServesAnotherModuleWithNoBinary(t *testing.T) {
	withModel(t)
	dir := t.TempDir()
	root, err := filepath.Abs("..")
	must(t, err)
	for from, to := range map[string]string{"examples/embed/main.go": "main.go", "go.mod": "go.mod", "go.sum": "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, from))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, to), content, 0o600))
	}
	var printed []byte
	for _, args := range [][]string{
		{"go", "mod", "edit", "-module=example.com/agent", "-require=github.com/memrt/memrt@v0.0.0", "-replace=github.com/memrt/memrt=" + root},
		{"go", "build", "-o", "agent"},
		{"./agent"},
	} {
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		if cmd.Dir, cmd.Env = dir, environment; args[0] != "go" {
			cmd.Env = append(slices.Clone(environment), "PATH=")
		}
		if printed, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, printed)
		}
	}
	if want := regexp.MustCompile(`(?s)^Memory index: 3 nodes.*Closest in meaning[^\n]*\n- "limit".*In the graph.*ok: [1-3] vector hits and [1-3] nodes`); !want.Match(printed) {
		t.Errorf("got:\n%s", printed)
	}
}
