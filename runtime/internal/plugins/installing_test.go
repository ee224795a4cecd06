package plugins_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/setup"
)

func slowPlugin(t *testing.T) []byte {
	return plugintest.Build(t, plugintest.InModule("runtime/testdata/slow"), "")
}

// chores gives a tenant work for the slow plugin, which gets through a few hundred a second at best.
func (s *fixture) chores(tenant string, n int) {
	s.T.Helper()
	featuretest.Must(s.Append(s.T.Context(), tenant, slices.Repeat([]event.Event{{Type: "test.chore", EntityID: "e", Payload: []byte("{}")}}, n)...))(s.T)
}

func TestAnInstallTellsEachTenantOfItsOwnPart(t *testing.T) {
	t.Parallel()
	s := open(t)
	for tenant, n := range map[string]int{"a": 2, "b": 10_000, "c": 3, "unserved": 1} {
		s.chores(tenant, n)
	}
	request := plugins.InstallRequest{Module: slowPlugin(t), Tenants: []string{"a", "b", "c"}}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- featuretest.ErrOf(s.plugins.Install(ctx, request)) }()
	told := func(tenant string) *plugins.Installing {
		return featuretest.Must(s.plugins.Installing(t.Context(), tenant))(t)
	}
	for b := told("b"); b == nil || b.DeadLetters == 0; b = told("b") {
		select {
		case err := <-ended:
			t.Fatal(err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	a, b, c := told("a"), told("b"), told("c")
	if a.Stage != "folded" || a.DeadLetters != 2 || b.Stage != "folding" || b.Lag+b.DeadLetters != 10_000 || c.Stage != "waiting" || c.Lag != 3 || told("unserved") != nil {
		t.Errorf("got %+v, %+v, %+v and %+v", a, b, c, told("unserved"))
	}
	cancel()
	featuretest.FailsWith(t, <-ended, context.Canceled)
	if after := told("b"); after != nil {
		t.Errorf("afterwards: %+v", after)
	}
}

func TestAShortWaitListsTheDeadLettersSoFar(t *testing.T) {
	t.Parallel()
	s := open(t)
	featuretest.Must(s.plugins.Install(t.Context(), plugins.InstallRequest{Module: slowPlugin(t)}))(t)
	s.chores("", 10_000)
	request := setup.ProjectionRequest{Plugin: "slow", Wait: time.Millisecond}
	featuretest.Mentions(t, featuretest.Must(s.plugins.DeadLetters(t.Context(), request))(t).Reason, "behind")
	s.Reads.Wait, request.Wait = time.Millisecond, 0
	if _, err := s.plugins.DeadLetters(t.Context(), request); err == nil {
		t.Error("a list that is not whole was given unasked")
	}
}
