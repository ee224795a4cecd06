package importer

import (
	"fmt"
	"testing"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/runtime/event"
)

func TestABatchCarriesTheTargetsThatEarlierBatchesHold(t *testing.T) {
	records := make([]foreign.Record, event.MaxBatchEvents/2+2)
	for i := range records {
		records[i].Event = event.Event{ID: fmt.Sprint(i), Type: event.TypeMemoryCorrected, Payload: fmt.Appendf(nil, `{"supersedes":"%d"}`, i-1)}
	}
	batches := cutBatches("t", records)
	if len(batches) != 2 || len(batches[0].targets) != 0 || len(batches[1].records) != 2 {
		t.Fatalf("got %d batches, or the wrong cut", len(batches))
	}
	if got, want := batches[1].targets, records[len(records)-3].ID; len(got) != 1 || got[0].ID != want {
		t.Errorf("the targets are %v, want only %s", got, want)
	}
}
