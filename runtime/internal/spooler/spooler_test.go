package spooler_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
)

func start(t *testing.T, dir string, changes ...func(*featuretest.Base)) (*featuretest.Base, *spooler.Service) {
	b := featuretest.New(t, storage.Config{Dir: dir})
	for _, change := range changes {
		change(b)
	}
	s := &spooler.Service{Directory: b.Log.Directory, Log: b.Log, Agent: b.Agent, Eraser: b.Eraser, Background: b.Background}
	b.Reads.Spool = s
	s.Start()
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
	if err := s.AdmitAll(ctx); err != nil {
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

func TestAReadWaitsForNoOtherTenantsObservations(t *testing.T) {
	dir := t.TempDir()
	for _, tenant := range []string{"stuck", "free", ""} {
		featuretest.Check(t, spool.In(dir).Add(tenant, &capture.Observation{ID: "in-" + tenant, Kind: capture.Prompt, Project: "shop", Session: "s", Text: "hello"}))
	}
	// A name need not have its tenant's tag.
	waiting := featuretest.Must(filepath.Glob(dir + "/spool/waiting/*"))(t)
	parts := strings.Split(filepath.Base(waiting[2]), "-")
	featuretest.Check(t, os.Rename(waiting[2], filepath.Join(dir, "spool/waiting", strings.Join(slices.Delete(parts, 2, 3), "-"))))

	reached := make(chan struct{})
	b, _ := start(t, dir, func(b *featuretest.Base) {
		b.Ingest.Check = func(ctx context.Context, tenant string, _ []event.Event) error {
			if tenant == "stuck" {
				close(reached)
				<-ctx.Done()
			}
			return ctx.Err()
		}
	})
	<-reached
	for _, tenant := range []string{"free", ""} {
		page := featuretest.Must(b.Reads.Events(t.Context(), reads.EventsRequest{Tenant: tenant}))(t)
		if page.Count != 1 || page.Events[0].ID != "in-"+tenant || page.Status != health.OK {
			t.Errorf("the tenant %q has %+v", tenant, page)
		}
	}
	b.Reads.Wait = time.Millisecond
	if page := featuretest.Must(b.Reads.Events(t.Context(), reads.EventsRequest{Tenant: "stuck"}))(t); !strings.Contains(page.Reason, "1 observations from hooks wait") {
		t.Errorf("the stuck tenant has %+v", page)
	}
}
