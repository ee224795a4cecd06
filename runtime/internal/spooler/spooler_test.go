package spooler_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
)

func start(t *testing.T, dir string) (*featuretest.Base, *spooler.Service) {
	b := featuretest.New(t, storage.Config{Dir: dir})
	capturing := agent.New(agent.Config{Log: b.Log, Ingest: b.Ingest, Background: b.Background})
	s := spooler.New(spooler.Config{Directory: b.Log.Directory, Log: b.Log, Agent: capturing, Eraser: b.Eraser, Background: b.Background})
	b.Reads.Spool = s
	s.Start(t.Context())
	return b, s
}

func TestRejectedObservationsAreFoundAndForgottenWithinTheirScope(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	for _, where := range [][2]string{{"", "shop"}, {"", "blog"}, {"other", "shop"}} {
		sessionless := capture.Observation{
			ID: where[0] + where[1], Kind: capture.ToolCall, Project: where[1], Tool: "Bash", Input: json.RawMessage(`{"command":"echo \"Caf\u00e9\""}`),
		}
		if err := spool.In(dir).Add(where[0], &sessionless); err != nil {
			t.Fatal(err)
		}
	}
	b, s := start(t, dir)
	want := func(ctx context.Context, tenant, sought, id string) {
		t.Helper()
		found, err := s.Find(ctx, tenant, sought)
		if err != nil || (found == nil) != (id == "") || found != nil && (found.Observation.ID != id || found.Reason == "") {
			t.Errorf("%q in %s: got %+v and %v, want %q", sought, tenant, found, err, id)
		}
	}
	if err := s.Admit(ctx); err != nil {
		t.Fatal(err)
	}
	want(ctx, "default", `"CAFÉ"`, "shop")
	want(ctx, "default", "othershop", "")
	want(access.WithCaller(ctx, access.Caller{Projects: []string{"blog"}}), "default", "café", "blog")

	forgetting := forget.Service{Log: b.Log, Eraser: b.Eraser, Ingest: b.Ingest, Reads: b.Reads, Agent: s.Agent, Spool: s, Background: b.Background}
	if _, err := forgetting.Forget(ctx, forget.ForgetRequest{Project: "shop"}); err != nil {
		t.Fatal(err)
	}
	want(ctx, "default", "shop", "")
	want(ctx, "default", "blog", "blog")
	want(ctx, "other", "café", "othershop")
}

func TestAReadSeesWhatWasSpooledBeforeIt(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	b, _ := start(t, dir)
	for i, id := range []string{"a", "b", "c", "d"} {
		err := spool.In(dir).Add("", &capture.Observation{ID: id, Kind: capture.ToolCall, Project: "shop", Session: "s", Tool: "Bash"})
		if err == nil && i%2 == 0 {
			_, err = b.Reads.Event(ctx, "", id)
		}
		page, pageErr := b.Reads.Events(ctx, reads.EventsRequest{Types: []string{"agent.tool.observed"}})
		if err != nil || pageErr != nil || page.Count != i+1 {
			t.Fatalf("after %s: %d calls, %v and %v", id, page.Count, err, pageErr)
		}
	}
}
