package sources

import (
	"context"
	"fmt"
	"sync"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/source"
)

// sourceLedger keeps a source's ledger in step with the log, which other daemons write too.
type sourceLedger struct {
	log  log.Log
	name string

	mu    sync.Mutex
	state source.Ledger
}

// refresh folds the entries that the log has gained.
func (l *sourceLedger) refresh(ctx context.Context) error {
	filter := log.Filter{EntityID: source.Entity(l.name), Types: []string{source.TypeEntry}}
	l.look(func(state *source.Ledger) { filter.After = state.Through })
	for e, err := range l.log.Read(ctx, log.SystemTenant, filter) {
		l.look(func(state *source.Ledger) {
			if err == nil && e.Offset > state.Through {
				err = state.Fold(&e)
			}
		})
		if err != nil {
			return fmt.Errorf("read the positions of the source %s: %w", l.name, err)
		}
	}
	return nil
}

// look lends the ledger to a function that does not wait.
func (l *sourceLedger) look(at func(*source.Ledger)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at(&l.state)
}

func (l *sourceLedger) topic() (topic source.Topic) {
	l.look(func(state *source.Ledger) { topic = state.Topic })
	return topic
}

func (l *sourceLedger) next(partition int) (next int64) {
	l.look(func(state *source.Ledger) { next = state.Next[partition] })
	return next
}

func (l *sourceLedger) letters() (letters []source.Letter) {
	l.look(func(state *source.Ledger) { letters = state.Sorted() })
	return letters
}

// hasOpen reports whether a partition has an open letter of a kind.
func (l *sourceLedger) hasOpen(kind string, topic source.Topic, partition int) (has bool) {
	l.look(func(state *source.Ledger) {
		for key := range state.Letters {
			has = has || key.Kind == kind && key.TopicID == topic.ID && key.Partition == partition
		}
	})
	return has
}

// write appends an entry, and folds it with whatever came before.
func (l *sourceLedger) write(ctx context.Context, topic source.Topic, entry source.Entry) error {
	entry.Topic, entry.TopicID = topic.Name, topic.ID
	e, err := entry.Event(l.name)
	if err == nil {
		_, err = l.log.Append(ctx, log.SystemTenant, []event.Event{e})
	}
	if err != nil {
		return fmt.Errorf("save the positions of the source %s: %w", l.name, err)
	}
	return l.refresh(ctx)
}
