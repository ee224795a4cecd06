package sources

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/source"
)

// sourceFollower is a source that is being followed, and how far it has got.
type sourceFollower struct {
	*sourceTopic
	service *Service
	ledger  *sourceLedger

	view atomic.Pointer[sourceView]
	// owedAt is the start of the last Sync to return. What it waited for gets no grace.
	owedAt     atomic.Pointer[time.Time]
	fetchSlots chan struct{}
	fetching   sync.WaitGroup

	// The rest is for the rounds. reading is nil until a broker has answered.
	reading *reading
	// next may be ahead of the ledger, but only by records that are in the log.
	next         []int64
	cursors      []*cursor
	transactions []broker.OpenTransaction
	surveys      []sourceSurvey
	cleanup      cleanup
	saveAfter    time.Duration

	identifiedAt, savedAt, announcedAt time.Time
}

func (s *Service) newFollower(ctx context.Context, options SourceOptions) (*sourceFollower, error) {
	topic, err := openSourceTopic(options)
	if err != nil {
		return nil, err
	}
	f := &sourceFollower{
		sourceTopic: topic, service: s, ledger: &sourceLedger{log: s.Log, name: topic.name},
		fetchSlots: make(chan struct{}, sourceWorkers), savedAt: time.Now(), saveAfter: sourceSaveFirst,
	}
	f.view.Store(&sourceView{replaced: make(chan struct{})})
	return f, f.ledger.refresh(ctx)
}

func (f *sourceFollower) close(ctx context.Context) {
	if err := f.save(ctx, true); err != nil {
		f.service.Background.Logger.Warn("the next start will read some of a source again", "source", f.name, "error", err)
	}
	f.fetching.Wait()
	f.client.Close()
}

// isOf reports whether a reading, which may be nil, is the one that a ledger is at.
func (r *reading) isOf(state *source.Ledger) bool {
	return r != nil && r.topic.ID == state.Topic.ID && r.reread.Number == state.Reread.Number
}

// presentReading returns the reading that the ledger is at.
func (f *sourceFollower) presentReading() (r *reading) {
	f.ledger.look(func(state *source.Ledger) { r = &reading{f.sourceTopic, state.Topic, state.Reread} })
	return r
}

// align takes in the other daemons' progress, new partitions, a reread and a new life of the topic.
func (f *sourceFollower) align(ctx context.Context) error {
	if err := f.ledger.refresh(ctx); err != nil {
		return err
	}
	asked := time.Now()
	topic, partitions, err := f.identify(ctx)
	if err != nil {
		return err
	}
	f.identifiedAt = asked
	if known := f.ledger.topic(); known.ID != topic.ID {
		if err := f.begin(ctx, topic, partitions, known.ID == ""); err != nil {
			return err
		}
	}
	f.ledger.look(func(state *source.Ledger) {
		if !f.reading.isOf(state) {
			f.reading = &reading{f.sourceTopic, state.Topic, state.Reread}
			f.next, f.cursors, f.transactions, f.surveys = nil, nil, nil, nil
		}
		for len(f.next) < partitions {
			f.next, f.cursors, f.transactions = append(f.next, 0), append(f.cursors, nil), append(f.transactions, broker.OpenTransaction{})
		}
		for p := range f.next {
			f.next[p] = max(f.next[p], state.Next[p])
		}
	})
	for p, next := range f.announced() {
		if p < len(f.next) {
			f.next[p] = max(f.next[p], next)
		}
	}
	return nil
}

// begin fixes the start in the log, so that "latest" means one thing for good.
func (f *sourceFollower) begin(ctx context.Context, topic source.Topic, partitions int, first bool) (err error) {
	starts := make([]int64, max(partitions, 1))
	if first {
		if starts, err = f.starts(ctx, len(starts)); err != nil {
			return err
		}
	}
	var hadBegun bool
	f.ledger.look(func(state *source.Ledger) { hadBegun = state.Begun(topic.ID) })
	if !hadBegun {
		if err := f.ledger.write(ctx, topic, source.Entry{Begin: starts, ListsFamilies: true}); err != nil {
			return err
		}
	}
	if f.ledger.topic().ID != topic.ID {
		return fmt.Errorf("the name %s has gone to another topic since this one had it: give each topic a name of its own", f.name)
	}
	if !first {
		f.service.Background.Logger.Warn("a source's topic was created again, and is read from its start", "source", f.name)
	}
	return nil
}

// write appends an entry about the rounds' reading.
func (f *sourceFollower) write(ctx context.Context, entry source.Entry) error {
	entry.Rereads, entry.CurrentAt = f.reading.reread.Number, f.currentAt().UTC()
	return f.ledger.write(ctx, f.reading.topic, entry)
}

// currentAt returns the last time at which any daemon is known to have been current, or else the start of reading.
func (f *sourceFollower) currentAt() (at time.Time) {
	f.ledger.look(func(state *source.Ledger) { at = state.CurrentAt })
	if seen := f.view.Load().currentAt; seen.After(at) {
		return seen
	}
	return at
}
