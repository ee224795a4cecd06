package runtime_test

import (
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

// agentSession reports one session as a host would.
type agentSession struct {
	*store
	featuretest.Session
}

func (s *store) session(project, id string) agentSession {
	return agentSession{s, s.Session(project, id)}
}

func (a agentSession) deliver(prompt string) runtime.Delivery {
	a.t.Helper()
	return must(a.Deliver(a.t.Context(), runtime.DeliverRequest{Project: a.Project, Session: a.ID, Prompt: prompt, Wait: 5 * time.Minute}))(a.t)
}

func TestForgettingASessionLeavesAnotherWhole(t *testing.T) {
	s := open(t)
	kept, gone := s.session("shop", "kept"), s.session("shop", "gone")
	kept.AddRateLimiting()
	gone.Report(gone.Observation("g1", capture.Prompt, "Rate the quokka importer"), gone.Read("g2", "internal/auth/middleware.go", "package auth"),
		gone.Read("g3", "zoo/quokka.go", "package zoo"), gone.Observation("g4", capture.ClosingMessage, "The quokka importer is sound."))
	index := func() string {
		return must(s.Context(t.Context(), runtime.ContextRequest{Tier: runtime.L2, Project: "shop"}))(t).Index
	}
	featuretest.Mentions(t, index(), `"zoo" (1): "zoo/quokka.go"`, `"internal/auth" (1)`, `"quokka"`, `"sessions" (2)`)
	featuretest.Mentions(t, s.session("shop", "later").deliver("").Text, "quokka")

	must(s.Forget(t.Context(), runtime.ForgetRequest{SessionID: "gone"}))(t)
	featuretest.Mentions(t, index(), `"internal/auth" (1): "internal/auth/middleware.go"`, `"rate"`, `"sessions" (1)`, `"sessions" -> "internal/auth" (1)`)
	if s.holdsOnDisk("quokka") {
		t.Error("something of the session is left")
	}
	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"read"}}))(t)
	if s.holdsOnDisk("zanzibar") {
		t.Error("forgetting a call left its raw output")
	}
	kept.Report(kept.Read("again", "internal/auth/middleware.go", "package auth"), kept.Observation("end", capture.SessionEnd, "exit"))
	featuretest.Mentions(t, index(), `"sessions" -> "internal/auth" (1)`)
}

func TestExpiryTakesRawOutputAndKeepsItsShape(t *testing.T) {
	a := open(t).session("shop", "s1")
	a.AddRateLimiting()
	must(a.SetRetention(t.Context(), runtime.RetentionRule{Type: event.TypeToolObserved, Route: event.RouteHook, MaxAgeSeconds: 1, KeepDerived: true}))(t)
	time.Sleep(1100 * time.Millisecond)
	if expired := must(a.Expire(t.Context(), runtime.ExpireRequest{}))(t); expired.Events != 4 || expired.Derived != 0 || a.holdsOnDisk("zanzibar") {
		t.Errorf("expiry took %+v", expired)
	}
	a.Report(a.Observation("more", capture.ClosingMessage, "The burst is now 20."))
	featuretest.Mentions(t, a.session("shop", "s2").deliver("RequireBearer").Text, "Declares RequireBearer", "The burst is now 20")
}
