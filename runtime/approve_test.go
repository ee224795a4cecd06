package runtime_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func (s *store) wantRecords(name, want string) {
	s.t.Helper()
	page, got := must(s.Records(s.t.Context(), runtime.RecordsRequest{Name: name}))(s.t), ""
	for _, r := range page.Records {
		got += fmt.Sprintf("%d %s %s; ", r.Revision, r.Status, r.Text)
	}
	for _, l := range page.Lessons {
		got += "lesson " + l.EventID + "; "
	}
	if got != want {
		s.t.Errorf("the records are %q, want %q", got, want)
	}
}

func TestALessonBecomesARecord(t *testing.T) {
	s, ctx := open(t), t.Context()
	s.say("failure", "the table was locked")
	evidence := []event.Evidence{{EventID: "failure"}, {Reference: "runbook.md", Version: "7"}}
	must(s.Propose(ctx, runtime.ProposeRequest{ID: "lesson", Text: "drain first", Evidence: evidence, Attribution: runtime.Attribution{Project: "p"}}))(t)
	must(s.Propose(ctx, runtime.ProposeRequest{ID: "bad", Text: "skip tests"}))(t)
	must(s.Retract(ctx, runtime.RetractRequest{Supersedes: "bad"}))(t)
	s.wantRecords("", "lesson lesson; ")

	first := runtime.ApproveRequest{ID: "r1", Name: "migrate", Kind: "procedure", Owner: "ops", Lesson: "lesson"}
	wantClaimRefused(t, errOf(s.Approve(runtime.ThroughMCP(ctx), first)), runtime.ErrForbidden, "cannot approve")
	r := must(s.Approve(runtime.WithCaller(ctx, runtime.Caller{Name: "lead"}), first))(t)
	if r.ApprovedBy != "lead" || r.Project != "p" || len(r.Evidence) != 2 || must(s.Approve(ctx, first))(t).Offset != r.Offset {
		t.Errorf("the record is %+v", r)
	}
	must(s.Approve(ctx, runtime.ApproveRequest{ID: "r2", Name: "migrate", Text: "drain, then lock", ExpectedRevision: new(1)}))(t)
	s.wantRecords("", "2 current drain, then lock; ")
	s.wantRecalled(runtime.RecallRequest{Query: "drain", Project: "p"}, "lesson", "r2")

	for says, request := range map[string]runtime.ApproveRequest{
		"expected_revision is 1":     {Name: "migrate", Text: "x", ExpectedRevision: new(1)},
		"other content":              {ID: "r2", Name: "migrate", Text: "x"},
		"was corrected or retracted": {Name: "migrate", Lesson: "bad"},
	} {
		wantClaimRefused(t, errOf(s.Approve(ctx, request)), runtime.ErrConflict, says)
	}
	wantClaimRefused(t, errOf(s.Approve(ctx, runtime.ApproveRequest{Name: "new", Text: "x"})), runtime.ErrInvalid, "its owner")
	wantClaimRefused(t, errOf(s.Propose(ctx, runtime.ProposeRequest{Text: "x", Evidence: []event.Evidence{{Reference: "a"}}})), runtime.ErrInvalid, "with its version")
	wantClaimRefused(t, errOf(s.Propose(ctx, runtime.ProposeRequest{Text: "x", Evidence: []event.Evidence{{EventID: "a"}}})), runtime.ErrNotFound, "evidence[0]")

	// Not even the store's owner can make or end a record by a plain write.
	forged := must(s.Event(ctx, "", "r2"))(t)
	forged.ID = "forged"
	wantClaimRefused(t, errOf(s.Append(ctx, "", forged)), runtime.ErrForbidden, "only an approval")
	wantClaimRefused(t, errOf(s.Retract(ctx, runtime.RetractRequest{Supersedes: "r2"})), runtime.ErrForbidden, "only an approval")
	outsider := runtime.WithCaller(ctx, runtime.Caller{Projects: []string{"q"}})
	wantClaimRefused(t, errOf(s.Approve(outsider, runtime.ApproveRequest{Name: "migrate", Text: "x", Project: "q"})), runtime.ErrForbidden, "outside")
	if seen := must(s.Records(outsider, runtime.RecordsRequest{}))(t); len(seen.Records) > 0 {
		t.Errorf("another project sees %+v", seen)
	}

	must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{"r2"}}))(t)
	s.wantRecords("migrate", "1 withdrawn drain first; ")
	s.wantRecalled(runtime.RecallRequest{Query: "drain"}, "lesson")
	must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{"lesson"}}))(t)
	s.wantRecords("migrate", "")
}

func TestRacingApprovalsFormOneChain(t *testing.T) {
	s, ctx := open(t), t.Context()
	var approvers sync.WaitGroup
	for range 3 {
		approvers.Go(func() {
			if _, err := s.Approve(ctx, runtime.ApproveRequest{Name: "n", Text: "x", Kind: "decision", Owner: "ops"}); err != nil {
				t.Error(err)
			}
		})
	}
	approvers.Wait()
	for range 2 {
		must(s.Approve(ctx, runtime.ApproveRequest{ID: "end", Name: "n", Withdraw: true}))(t)
	}
	s.wantRecords("n", "1 superseded x; 2 superseded x; 3 withdrawn x; ")
}

func TestRecordsArePaged(t *testing.T) {
	s, ctx := open(t), t.Context()
	const kinds = "lllrrrrlrllr"
	for i, kind := range kinds {
		if kind == 'l' {
			must(s.Propose(ctx, runtime.ProposeRequest{Text: "x"}))(t)
		} else {
			must(s.Approve(ctx, runtime.ApproveRequest{Name: fmt.Sprint(i), Text: "x", Kind: "decision", Owner: "ops"}))(t)
		}
	}
	got, pages := make([]byte, len(kinds)), 0
	for request := (runtime.RecordsRequest{Limit: 2}); pages == 0 || request.Cursor != 0; pages++ {
		page := must(s.Records(ctx, request))(t)
		for _, r := range page.Records {
			got[r.Offset-1] += 'r'
		}
		for _, l := range page.Lessons {
			got[l.Offset-1] += 'l'
		}
		request.Cursor = page.Cursor
	}
	if string(got) != kinds || pages < 3 {
		t.Errorf("%d pages gave %q", pages, got)
	}
}
