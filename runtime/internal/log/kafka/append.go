package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

// An outcome is the verdict on a batch, as its writer gets it.
type outcome struct {
	acks []event.Ack
	err  error
}

// A write is one call of Append, which may send its batch several times.
type write struct {
	*partition
	basis    int64
	format   string
	values   [][]byte
	batchIDs []string
	verdict  chan outcome // of the first copy to be folded
	// sent means that some copy may be in the topic.
	sent bool
}

// Append implements [log.Log]. It tries until Options.Timeout, and then fails with
// [log.ErrOutcomeUnknown] if the batch may be stored, or else [log.ErrUnavailable].
func (l *Log) Append(ctx context.Context, tenant string, events []event.Event) ([]event.Ack, error) {
	return l.append(ctx, tenant, noBasis, events)
}

func (l *Log) append(ctx context.Context, tenant string, basis int64, events []event.Event) ([]event.Ack, error) {
	l.appends.RLock()
	defer l.appends.RUnlock()
	p, done, err := l.partition(ctx, l.PartitionOf(tenant))
	defer done()
	if err != nil || len(events) == 0 {
		return nil, err
	}
	if err := errors.Join(event.CheckName("tenant_id", tenant), log.CheckBounds(tenant, events)); err != nil {
		return nil, err
	}
	events = p.withoutForgotten(ctx, tenant, events)
	w := &write{partition: p, basis: basis, format: formatOf(events), values: encodeBatch(tenant, events, time.Now()), verdict: make(chan outcome, 1)}
	if err := w.checkSize(); err != nil {
		return nil, err
	}
	defer p.need()()
	defer w.withdraw()
	var result outcome
	err = retry(ctx, l.options.Timeout, func(ctx context.Context) (err error) {
		result, err = w.attempt(ctx)
		return err
	})
	switch {
	case err == nil:
		return result.acks, result.err
	case len(w.verdict) > 0:
		result = <-w.verdict
		return result.acks, result.err
	case w.sent:
		return nil, fmt.Errorf("the log is %w: %w; append again with the same ids", log.ErrOutcomeUnknown, errors.Join(err, ctx.Err()))
	case l.ready(ctx) != nil:
		return nil, l.ready(ctx)
	case isBroken(err):
		return nil, err
	case errors.Is(err, broker.ErrTooLarge):
		return nil, &event.Error{Kind: event.ErrTooLarge, Reason: "with its envelopes, the batch is past the topic's max.message.bytes; split it"}
	}
	return nil, fmt.Errorf("the log is %w, and nothing was stored: %w", log.ErrUnavailable, err)
}

// withoutForgotten keeps the content of forgotten events from reaching the broker again. The id alone decides their verdict.
func (p *partition) withoutForgotten(ctx context.Context, tenant string, events []event.Event) []event.Event {
	if p.lastReceiptOf(tenant) == 0 {
		return events
	}
	events = slices.Clone(events)
	for i := range events {
		if _, err := p.mirror.ByID(ctx, tenant, events[i].ID); errors.Is(err, log.ErrForgotten) {
			events[i] = event.Event{ID: events[i].ID}
		}
	}
	return events
}

// attempt sends a copy of the batch, unless an earlier one turns out to have arrived.
func (w *write) attempt(ctx context.Context) (outcome, error) {
	if w.log.closing.Err() != nil {
		return outcome{}, refusal{errClosed}
	}
	if now, _ := w.observe(); w.sent || !now.caughtUp || now.trouble != nil {
		if err := w.catchUp(ctx); err != nil {
			return outcome{}, err
		}
	}
	if len(w.verdict) > 0 {
		return <-w.verdict, nil
	}
	position, err := w.send(ctx)
	w.sent = w.sent || err == nil || errors.Is(err, broker.ErrUnknownOutcome)
	if err != nil {
		return outcome{}, err
	}
	for {
		now, changed := w.observe()
		switch {
		case len(w.verdict) > 0:
			return <-w.verdict, nil
		case now.trouble != nil:
			return outcome{}, now.trouble
		case now.folded > position:
			return outcome{}, errors.New("an erasure overtook the batch before it was read back")
		}
		select {
		case result := <-w.verdict:
			return result, nil
		case <-changed:
		case <-ctx.Done():
			return outcome{}, fmt.Errorf("the batch was written, but not read back in time: %w", ctx.Err())
		}
	}
}

func (w *write) send(ctx context.Context) (position int64, err error) {
	select {
	case w.produces <- struct{}{}:
		defer func() { <-w.produces }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	id := newBatchID()
	w.batchIDs = append(w.batchIDs, id)
	w.mu.Lock()
	w.writers[id] = w.verdict
	w.mu.Unlock()
	o := w.offer(id, w.log.origin.records(w.format, kindEvent, id, w.basis, w.values...))
	produced, err := w.log.client.Produce(ctx, w.number, o.records)
	if err != nil {
		produced.Offset = -1
	}
	o.landed <- produced
	return produced.Offset, err
}

func (w *write) withdraw() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range w.batchIDs {
		delete(w.writers, id)
	}
}

// tell gives a batch's verdict to its writer, and reports whether that is in this process.
func (p *partition) tell(b *batch, result outcome) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end = max(p.end, b.end) // So the writer's next read waits for the batch, whatever a broker says.
	verdict, own := p.writers[b.id]
	delete(p.writers, b.id)
	select {
	case verdict <- result:
	default:
	}
	return own
}

// awaits reports whether a writer in this process has yet to be told of a batch.
func (p *partition) awaits(batchID string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.writers[batchID] != nil
}
