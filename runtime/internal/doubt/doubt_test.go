package doubt

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
)

func open(t *testing.T) log.Log {
	l := segment.InMemory()
	t.Cleanup(func() { l.Close() })
	return l
}

func store(t *testing.T, l log.Log, e event.Event) {
	head, _ := l.Head(t.Context(), "t")
	e.ID = fmt.Sprint("e", head+1)
	if _, err := l.Append(t.Context(), "t", []event.Event{e}); err != nil {
		t.Fatal(err)
	}
}

func TestDoubtsAreExactlyWhatTheModelHides(t *testing.T) {
	for seed := range uint64(10) {
		r, l := rand.New(rand.NewPCG(seed, 2)), open(t)
		var m plugintest.Claims
		shown := [][]uint64{nil} // by offset
		for through := uint64(1); through <= 80; through++ {
			store(t, l, m.Next(r))
			var now []uint64
			for _, s := range m.Said {
				if status := m.Status(s); status == "current" || status == "disputed" {
					now = append(now, s.Offset)
				}
			}
			shown = append(shown, now)
			after := through - min(through, 1+r.Uint64N(6))
			doubted, err := Unfolded{Log: l, Tenant: "t", After: after, Through: through}.Doubted(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, offset := range shown[after] {
				if doubted.Contains(offset) == slices.Contains(now, offset) {
					t.Fatalf("seed %d, from %d to %d: of %d, it doubts %v, and the model shows %v", seed, after, through, offset, doubted, now)
				}
			}
		}
	}
}

func TestASkippedDeleteTakesEdgesAndTheVector(t *testing.T) {
	l := open(t)
	for _, e := range []event.Event{
		plugintest.Node("a", nil), plugintest.Node("b", nil), plugintest.Edge("b", "uses", "a"), plugintest.Edge("b", "uses", "c"),
		plugintest.Event(event.VectorEntity(plugintest.Entity("a")), event.VectorStored{Text: "a"}),
		plugintest.Event(plugintest.Entity("a"), event.NodeDeleted{}),
	} {
		store(t, l, e)
	}
	doubted, err := Unfolded{Log: l, Tenant: "t", After: 6, Through: 6, Skipped: []uint64{6}}.Doubted(t.Context())
	if err != nil || !slices.Equal(doubted.ToArray(), []uint64{1, 3, 5}) {
		t.Errorf("it doubts %v: %v", doubted, err)
	}
}
