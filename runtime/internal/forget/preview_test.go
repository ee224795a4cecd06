package forget_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/forget"
)

func (s *fixture) derive(id, from, text string) {
	e := featuretest.Placed(s.T, "", id, "chat:"+id, event.MessageRecorded{Speaker: "Bo", Text: text})
	e.Metadata = fmt.Appendf(nil, `{"derived_from":[%q]}`, from)
	s.Add(e)
}

func TestWhatIsErasedIsWhatADryRunFound(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Write("v1", "ada", event.MemoryObserved{Key: "city", Value: "Oslo"})
	s.Write("v2", "ada", event.MemoryCorrected{Key: "city", Value: "Bergen", Supersedes: "v1"})
	s.Write("other", "ada", event.MemoryObserved{Key: "pet", Value: "cat"})
	s.derive("copy", "v1", "she is in Oslo")

	trial := forget.ForgetRequest{IDs: []string{"v2"}, Versions: true, DryRun: true}
	found := s.forget(trial)
	var texts []string
	for _, text := range found.Texts {
		texts = append(texts, fmt.Sprint(text.Text, " ", text.Derived))
	}
	if got := strings.Join(texts, "|"); got != "city: Bergen false|city: Oslo false|Bo: she is in Oslo true" || found.MoreTexts {
		t.Errorf("the dry run found %q in %+v", got, found)
	}

	s.derive("late", "v2", "she has moved")
	request := forget.ForgetRequest{IDs: trial.IDs, Versions: true, ExpectedPlan: found.Plan}
	featuretest.FailsWith(t, featuretest.ErrOf(s.service.Forget(t.Context(), request)), fault.ErrConflict, "nothing was forgotten")
	s.WantEvents("v1 v2 other copy late")

	request.ExpectedPlan = s.forget(trial).Plan
	s.Say("unrelated", "hello")
	if first, retry := s.forget(request), s.forget(request); first.Events != 2 || first.Derived != 2 || len(first.Texts) > 0 || retry.Receipt != "" {
		t.Errorf("got %+v, and then %+v", first, retry)
	}
	s.WantEvents("other unrelated")

	for _, wrong := range []forget.ForgetRequest{{All: true, ExpectedPlan: found.Plan}, {EntityID: "ada", Versions: true}} {
		featuretest.FailsWith(t, featuretest.ErrOf(s.service.Forget(t.Context(), wrong)), fault.ErrInvalid)
	}
}

func TestARefusedPlanLeavesASummaryOpen(t *testing.T) {
	t.Parallel()
	s := open(t)
	session := s.Session("shop", "s1")
	session.AddRateLimiting()
	head := featuretest.Must(s.Log.Head(t.Context(), "default"))(t)
	_, err := s.service.Forget(t.Context(), forget.ForgetRequest{IDs: []string{session.Summary().ID}, ExpectedPlan: "another"})
	featuretest.FailsWith(t, err, fault.ErrConflict)
	if now := featuretest.Must(s.Log.Head(t.Context(), "default"))(t); now != head {
		t.Errorf("the log went from %d to %d", head, now)
	}
}

func TestADryRunsTextsAreBounded(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Chatter()
	s.Turn("long", "Bo", strings.Repeat("word ", 10_000))
	found := s.forget(forget.ForgetRequest{EntityID: "chat", DryRun: true})
	if found.Events != 301 || len(found.Texts) != 20 || !found.MoreTexts || !found.Texts[0].Truncated || len(found.Texts[0].Text) > 2000 {
		t.Errorf("got %+v", found)
	}
}
