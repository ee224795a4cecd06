package projection

import (
	"context"
	"iter"
	"log/slog"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	local "github.com/memrt/memrt/runtime/internal/log/segment"
)

// interrupted is a log that calls during at the start of its next read.
type interrupted struct {
	log.Log
	during func()
}

func (l *interrupted) Read(ctx context.Context, tenant string, filter log.Filter) iter.Seq2[event.Event, error] {
	if during := l.during; during != nil {
		l.during = nil
		during()
	}
	return l.Log.Read(ctx, tenant, filter)
}

// If a lock were held across the read, the inner call would wait for the outer one for ever.
func TestOneNodesHistoryHoldsUpNoOtherText(t *testing.T) {
	l := &interrupted{Log: local.InMemory()}
	defer l.Close()
	e := New(Config{Log: l, Logger: slog.New(slog.DiscardHandler)})
	defer e.Close()
	for _, tenant := range []string{"a", "b"} {
		for _, payload := range []event.Payload{
			event.NodeCreated{ID: "n", NodeType: "note", Properties: map[string]any{"name": tenant}},
			event.NodeUpdated{Properties: map[string]any{"text": "updated"}},
		} {
			written := must(event.New("node:note:n", payload))(t)
			written.ID = written.Type
			must(l.Append(t.Context(), tenant, []event.Event{written}))(t)
		}
	}
	check := func(tenant string) {
		update := must(l.ByID(t.Context(), tenant, event.TypeNodeUpdated))(t)
		if text := must(e.Text(t.Context(), tenant, nil, &update))(t); text != tenant+"\nupdated" {
			t.Errorf("the text in %s is %q", tenant, text)
		}
	}
	l.during = func() {
		check("b")
		check("a")
	}
	check("a")
	if cache := e.shown.Load(); l.during != nil || len(cache.nodes) != 2 || cache.bytes != 2*cache.nodes[nodeKey{"a", "node:note:n"}].bytes {
		t.Errorf("the cache has %d nodes in %d bytes", len(cache.nodes), cache.bytes)
	}
}
