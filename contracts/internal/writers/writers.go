// Package writers runs memrt's own writers, through the public API, so that a
// plugin can be tested on what they emit today. Between them they tell one
// small story, which docs/reference/contracts.md sums up for authors of example queries.
//
// A new writer joins by adding a chapter. The package imports the runtime.
package writers

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// chapters run in order, on one store.
var chapters = []struct {
	writer string
	tell   func(*teller)
}{
	{"graph events", buildGraph},
	{"Store.Remember", takeNotes},
	{"conversation events", converse},
	{"run events", deploy},
	{"a team's own events", fileTickets},
	{"brought vectors", bringVectors},
	{"graph events", reviseGraph},
	{"claims", dispute},
	{"approvals", approve},
	{"Store.Capture", hookSession},
}

// Run has every writer write to the store's default tenant.
func Run(ctx context.Context, store *runtime.Store) error {
	t := &teller{ctx: ctx, store: store, now: time.Date(2023, time.May, 8, 9, 0, 0, 0, time.UTC)}
	for _, chapter := range chapters {
		if chapter.tell(t); t.err != nil {
			return fmt.Errorf("memrt's own writer of %s failed: %w", chapter.writer, t.err)
		}
		t.now = t.now.Add(24 * time.Hour)
	}
	return nil
}

// teller keeps the first error, so that a chapter reads as a plain list.
type teller struct {
	ctx      context.Context
	store    *runtime.Store
	now      time.Time
	metadata map[string]any
	err      error
}

// write appends a typed payload under the current metadata.
func (t *teller) write(id, entityID string, payload event.Payload) {
	if t.err != nil {
		return
	}
	var e event.Event
	if e, t.err = event.New(entityID, payload); t.err != nil {
		return
	}
	t.now = t.now.Add(time.Minute)
	e.ID, e.Timestamp = id, t.now
	if e.Metadata, t.err = json.Marshal(t.metadata); t.err == nil {
		_, t.err = t.store.Append(t.ctx, "", e)
	}
}

func (t *teller) remember(request runtime.RememberRequest) {
	if t.err == nil {
		_, t.err = t.store.Remember(t.ctx, request)
	}
}
