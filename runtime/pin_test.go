package runtime_test

import (
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime"
)

func TestRacingPinsAreEachStoredOnce(t *testing.T) {
	t.Parallel()
	s := open(t)
	ids := []string{"a", "b", "c"}
	for _, id := range ids {
		must(s.Remember(t.Context(), runtime.RememberRequest{ID: id, Text: "note " + id}))(t)
	}
	var racing sync.WaitGroup
	for i := range 4 * len(ids) {
		racing.Go(func() {
			if _, err := s.Pin(t.Context(), runtime.PinRequest{ID: ids[i%len(ids)]}); err != nil {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	if pins := must(s.Events(t.Context(), runtime.EventsRequest{Types: []string{"memrt.pin.set"}}))(t).Events; len(pins) != len(ids) {
		t.Errorf("%d memories have %d pins", len(ids), len(pins))
	}
}
