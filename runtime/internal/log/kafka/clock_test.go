package kafka

import (
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

func TestRecordsKeepTheClockRuleThatTheyWereWrittenUnder(t *testing.T) {
	l := open(t, optionsFor(brokertest.Start(t).Topic(t)))
	ahead := note("ahead")
	ahead.RecordedAt = time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC)
	add(t, l, "acme", ahead)
	unmarked := l.origin.records(plainFormat, kindEvent, newBatchID(), noBasis, encodeBatch("acme", []event.Event{note("unmarked")}, time.Now())...)
	unmarked[0].Headers = unmarked[0].Headers[:1]
	must(l.client.Produce(t.Context(), l.PartitionOf("acme"), unmarked))(t)
	add(t, l, "acme", note("marked"))

	events := readAll(t, l, "acme")
	if len(events) != 3 || !events[1].RecordedAt.Equal(ahead.RecordedAt) || events[2].RecordedAt.After(time.Now()) {
		t.Fatalf("got %+v", events)
	}
}

func TestOnlyABatchThatNeedsItHasTheLaterFormat(t *testing.T) {
	guarded, dated := note("a"), note("b")
	guarded.ExpectedVersion, dated.ValidTo = new(uint64(0)), time.Now()
	for want, batches := range map[string][][]event.Event{plainFormat: {{note("c")}}, versionedFormat: {{note("c"), guarded}, {dated}}} {
		for _, batch := range batches {
			if got := formatOf(batch); got != want {
				t.Errorf("%+v has the format %s, want %s", batch, got, want)
			}
		}
	}
}
