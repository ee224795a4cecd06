package vectors_test

import (
	"fmt"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

func TestABurstOfUpdatesIsEmbeddedOnceAndItsPastWhenAsked(t *testing.T) {
	t.Parallel()
	m := featuretest.NewModel("a", 16)
	s := open(t, m)
	created := s.Node("pet", map[string]any{"kind": "boat"})
	var burst []event.Event
	for i := range 50 {
		kind := "boat"
		if i == 20 {
			kind = "cat"
		}
		update := event.NodeUpdated{Properties: map[string]any{"kind": kind}}
		burst = append(burst, featuretest.Placed(t, "", fmt.Sprint("u", i), event.NodeEntity("n", "pet"), update))
	}
	s.Add(burst...)
	embedded := func(want int) {
		t.Helper()
		if status := s.embed(); status.Status != health.OK || int(m.Documents.Load()) != want {
			t.Errorf("%d texts were embedded, want %d: %+v", m.Documents.Load(), want, status)
		}
	}
	s.Means(recall.RecallRequest{Query: "ship"}, "u49", health.OK)
	embedded(2)
	s.Means(recall.RecallRequest{Query: "kitten", AsOf: timeline.AsOfOffset(created + 21)}, "u20", health.OK)
	embedded(3)
	s.Means(recall.RecallRequest{Query: "kitten", IncludeHidden: true}, "u20", health.OK)
	embedded(51)
}
