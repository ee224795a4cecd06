// Package writers runs memrt's own writers, through the public API, so that a
// plugin can be tested on what they emit today. Between them they tell one
// small story, which docs/reference/contracts.md sums up for authors of example queries.
//
// A new writer joins by adding a chapter. The package imports the runtime.
package writers

import (
	"cmp"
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
		chapter.tell(t)
		if t.err != nil {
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
	t.now = t.now.Add(time.Minute)
	e, err := event.New(entityID, payload)
	t.check(e, err)
	e.ID, e.Timestamp = id, t.now
	e.Metadata, err = json.Marshal(t.metadata)
	t.check(e, err)
	t.check(t.store.Append(t.ctx, "", e))
}

// check keeps the error of a call, if it is the first.
func (t *teller) check(_ any, err error) { t.err = cmp.Or(t.err, err) }
