package segment

import (
	"context"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Append implements [log.Log]. If it returns the context's error, nothing was
// stored: once a batch is being written, Append waits for the outcome.
func (l *Log) Append(ctx context.Context, tenant string, events []event.Event) ([]event.Ack, error) {
	if err := l.ready(ctx); err != nil || len(events) == 0 {
		return nil, err
	}
	if err := log.CheckBounds(tenant, events); err != nil {
		return nil, err
	}
	r := &request{tenant: tenant, events: events, sizeBytes: len(tenant)}
	for i := range events {
		r.sizeBytes += events[i].Size() + recordHeaderBytes
	}
	if l.queue.join(ctx, r) {
		l.writeMu.Lock()
		group := l.queue.take()
		err := l.commit(group)
		l.writeMu.Unlock()
		if err != nil {
			// Refusals and duplicates fail too: they may rest on a lost batch.
			for _, member := range group {
				member.acks, member.err = nil, err
			}
		}
		l.queue.finish(group)
	}
	return r.acks, r.err
}

func (l *Log) commit(group []*request) error {
	if err := l.writable(); err != nil {
		return err
	}
	batches := l.judge(group)
	durable := l.options.SyncInterval == 0 || slices.ContainsFunc(group, hasDuplicate)
	return l.store(batches, durable)
}

// hasDuplicate reports whether an answer rests on an original, which may not be
// durable yet.
func hasDuplicate(r *request) bool {
	return slices.ContainsFunc(r.acks, func(ack event.Ack) bool { return ack.Duplicate })
}

// judge gives each request its verdict, as if the earlier ones were stored, and
// returns what is to be stored.
func (l *Log) judge(group []*request) []batch {
	batches := make([]batch, 0, len(group))
	histories := map[string]*log.Pending{}
	clock := log.ClockAt(l.options.Now())
	for i, r := range group {
		history := histories[r.tenant]
		if history == nil {
			history = log.NewPending(l.view(r.tenant), 0)
			histories[r.tenant] = history
		}
		verdict, err := log.Judge(history, r.events, clock)
		r.acks, r.err = verdict.Acks, err
		if len(verdict.Fresh) == 0 {
			continue
		}
		batches = append(batches, batch{r.tenant, verdict.Fresh})
		if i < len(group)-1 {
			history.Add(verdict.Fresh)
		}
	}
	return batches
}
