package runtime_test

import (
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestAnImportDatedInTheFutureStopsNoClock(t *testing.T) {
	ctx, s := t.Context(), open(t)
	note := event.Event{Type: "noted", EntityID: "e"}
	s.append(note, note)
	exported := must(s.Export(ctx, runtime.ExportRequest{}))(t).Events
	future := time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range exported {
		exported[i].RecordedAt = future
	}
	before := time.Now()
	must(s.Import(ctx, runtime.ImportRequest{Tenant: "copy", Events: exported[:1]}))(t)
	must(s.Import(ctx, runtime.ImportRequest{Tenant: "copy", After: exported[0].ID, Events: exported[1:]}))(t)
	imported := time.Now()
	must(s.Append(ctx, "copy", note))(t)
	appended := time.Now()
	must(s.Append(ctx, "copy", note))(t)

	for at, want := range map[time.Time]int{before: 0, imported: 2, appended: 3} {
		if page := must(s.Events(ctx, runtime.EventsRequest{Tenant: "copy", AsOf: runtime.AsOfTime(at)}))(t); page.Count != want {
			t.Errorf("as of %s there are %d events, want %d", at, page.Count, want)
		}
	}
	events := must(s.Events(ctx, runtime.EventsRequest{Tenant: "copy"}))(t).Events
	if !events[1].RecordedAt.Equal(future) || events[2].RecordedAt.After(appended) || events[2].Timestamp.Before(imported) {
		t.Errorf("got %+v", events)
	}
}

func TestRetentionGoesOnPastAnEventDatedInTheFuture(t *testing.T) {
	ctx, s := t.Context(), open(t)
	note := event.Event{Type: "noted", EntityID: "e"}
	s.append(note, note, note)
	exported := must(s.Export(ctx, runtime.ExportRequest{}))(t).Events
	exported[0].RecordedAt, exported[1].RecordedAt = time.Now().AddDate(70, 0, 0), time.Now().AddDate(0, 0, -2)
	must(s.Import(ctx, runtime.ImportRequest{Tenant: "copy", Events: exported}))(t)
	must(s.SetRetention(ctx, runtime.RetentionRule{Tenant: "copy", Type: "noted", MaxAgeSeconds: 24 * 60 * 60}))(t)
	must(s.Expire(ctx, runtime.ExpireRequest{Tenant: "copy"}))(t)

	if left := must(s.Events(ctx, runtime.EventsRequest{Tenant: "copy"}))(t).Events; len(left) != 1 || left[0].ID != exported[2].ID {
		t.Errorf("left are %+v", left)
	}
}
