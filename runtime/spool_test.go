package runtime

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
)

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
	s, err := Open(ctx, Options{Dir: dir, Lazy: true})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	want := func(ctx context.Context, tenant, sought, id string) {
		t.Helper()
		found, err := s.findSpooled(ctx, tenant, sought)
		if err != nil || (found == nil) != (id == "") || found != nil && (found.Observation.ID != id || found.Reason == "") {
			t.Errorf("%q in %s: got %+v and %v, want %q", sought, tenant, found, err, id)
		}
	}
	if err := s.admitSpool(ctx); err != nil {
		t.Fatal(err)
	}
	want(ctx, "default", `"CAFÉ"`, "shop")
	want(ctx, "default", "othershop", "")
	want(WithCaller(ctx, Caller{Projects: []string{"blog"}}), "default", "café", "blog")

	if _, err := s.Forget(ctx, ForgetRequest{Project: "shop"}); err != nil {
		t.Fatal(err)
	}
	want(ctx, "default", "shop", "")
	want(ctx, "default", "blog", "blog")
	want(ctx, "other", "café", "othershop")
}

func TestAReadSeesWhatWasSpooledBeforeIt(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	s, err := Open(ctx, Options{Dir: dir, Lazy: true})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for i, id := range []string{"a", "b", "c", "d"} {
		err := spool.In(dir).Add("", &capture.Observation{ID: id, Kind: capture.ToolCall, Project: "shop", Session: "s", Tool: "Bash"})
		if err == nil && i%2 == 0 {
			_, err = s.Event(ctx, "", id)
		}
		page, pageErr := s.Events(ctx, EventsRequest{Types: []string{"agent.tool.observed"}})
		if err != nil || pageErr != nil || page.Count != i+1 {
			t.Fatalf("after %s: %d calls, %v and %v", id, page.Count, err, pageErr)
		}
	}
}
