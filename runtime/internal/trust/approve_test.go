package trust_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/trust"
)

func (s *fixture) wantRecords(name, want string) {
	s.T.Helper()
	page, got := featuretest.Must(s.Trust.Records(s.T.Context(), trust.RecordsRequest{Name: name}))(s.T), ""
	for _, r := range page.Records {
		got += fmt.Sprintf("%d %s %s; ", r.Revision, r.Status, r.Text)
	}
	for _, l := range page.Lessons {
		got += "lesson " + l.EventID + "; "
	}
	if got != want {
		s.T.Errorf("the records are %q, want %q", got, want)
	}
}

func TestRacingApprovalsFormOneChain(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	var approvers sync.WaitGroup
	for range 3 {
		approvers.Go(func() {
			if _, err := s.Trust.Approve(ctx, trust.ApproveRequest{Name: "n", Text: "x", Kind: "decision", Owner: "ops"}); err != nil {
				t.Error(err)
			}
		})
	}
	approvers.Wait()
	for range 2 {
		featuretest.Must(s.Trust.Approve(ctx, trust.ApproveRequest{ID: "end", Name: "n", Withdraw: true}))(t)
	}
	s.wantRecords("n", "1 superseded x; 2 superseded x; 3 withdrawn x; ")
}

func TestRecordsArePaged(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	const kinds = "lllrrrrlrllr"
	for i, kind := range kinds {
		if kind == 'l' {
			featuretest.Must(s.Trust.Propose(ctx, trust.ProposeRequest{Text: "x"}))(t)
		} else {
			featuretest.Must(s.Trust.Approve(ctx, trust.ApproveRequest{Name: fmt.Sprint(i), Text: "x", Kind: "decision", Owner: "ops"}))(t)
		}
	}
	got, pages := make([]byte, len(kinds)), 0
	for request := (trust.RecordsRequest{Limit: 2}); pages == 0 || request.Cursor != 0; pages++ {
		page := featuretest.Must(s.Trust.Records(ctx, request))(t)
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

func TestAPromotedLessonHasTheTextThatRecallShowed(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Add(event.Event{ID: "l", Type: event.TypeLessonProposed, EntityID: "lesson:l", Payload: []byte(`{"text": "shown", "Text": "hidden"}`)})
	record := featuretest.Must(s.Trust.Approve(t.Context(), trust.ApproveRequest{Name: "r", Kind: "procedure", Owner: "ops", Lesson: "l"}))(t)
	if record.Text != "shown" {
		t.Errorf("approved %q", record.Text)
	}
}
