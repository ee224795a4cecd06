package segment

import (
	"context"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/meter"
)

func TestEveryReadTellsItsMeterOfTheRecordsThatItLoads(t *testing.T) {
	const sizeBytes = 100_000
	l := InMemory()
	defer l.Close()
	large := event.Event{ID: "a", Type: "blob", EntityID: "b", Payload: []byte(`{"x":"` + strings.Repeat("x", sizeBytes) + `"}`)}
	if _, err := l.Append(t.Context(), "t", []event.Event{large}); err != nil {
		t.Fatal(err)
	}
	for name, read := range map[string]func(context.Context) (any, error){
		"ByID":     func(ctx context.Context) (any, error) { return l.ByID(ctx, "t", "a") },
		"ByOffset": func(ctx context.Context) (any, error) { return l.ByOffset(ctx, "t", 1) },
		"Version":  func(ctx context.Context) (any, error) { return l.Version(ctx, "t", "b") },
		"Read": func(ctx context.Context) (any, error) {
			for e, err := range l.Read(ctx, "t", log.Filter{}) {
				return e, err
			}
			return nil, nil
		},
	} {
		var told int64
		if _, err := read(meter.With(t.Context(), func(total int64) { told = total })); err != nil || told < sizeBytes {
			t.Errorf("%s told of %d bytes, and gave %v", name, told, err)
		}
	}
}
