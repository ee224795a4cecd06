package erasure

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
)

// plan stores events as e1, e2 and so on, and plans to erase the first.
func plan(t *testing.T, events ...event.Event) *Plan {
	l := segment.InMemory()
	defer l.Close()
	for i := range events {
		events[i].ID = fmt.Sprint("e", i+1)
	}
	if _, err := l.Append(t.Context(), "t", events); err != nil {
		t.Fatal(err)
	}
	p, err := Make(t.Context(), l, "t", log.Key{}, []Selection{{Events: l.Read(t.Context(), "t", log.Filter{Through: 1})}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestARetractionIsPointedAtWhatMeansTheSameAsItsTarget(t *testing.T) {
	observed := func(number string) event.Event {
		return plugintest.Event("ada", event.MemoryObserved{Key: "k", Value: json.Number(number)})
	}
	for values, want := range map[[2]string]map[uint64]log.Patch{
		{"1e21", "1000000000000000000000"}: {3: {Offset: 3, Hides: 2}},
		{"0.1", "0.10000000000000000001"}:  {},
	} {
		p := plan(t, observed(values[0]), observed(values[1]), plugintest.Event("ada", event.MemoryRetracted{Key: "k", Supersedes: "e1"}))
		if !reflect.DeepEqual(p.patches, want) {
			t.Errorf("with the values %v the patches are %v, want %v", values, p.patches, want)
		}
	}
}

func TestACorrectedNodeStaysHiddenWithoutTheVersionThatWasNamed(t *testing.T) {
	node := plugintest.Entity("a")
	p := plan(t, plugintest.Node("a", nil), plugintest.Event(node, event.NodeUpdated{Properties: plugintest.Properties{"name": "A"}}),
		plugintest.Node("a", nil), plugintest.Event(node, event.MemoryRetracted{Key: event.TextKey, Supersedes: "e1"}))
	if gone := slices.Collect(maps.Keys(p.gone)); len(gone) != 1 || p.patches[4].Hides != 2 {
		t.Errorf("%v go, and the patches are %v", gone, p.patches)
	}
}
