package embedding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/provider"
)

const (
	// turnEvents and turnChunks bound one tenant's turn. A long text runs past
	// turnChunks while no other tenant waits, since each turn splits it anew.
	turnEvents = 512
	turnChunks = 1024
	// callChunks is what the model is given at once, and so the most that a crash wastes.
	callChunks = 64
	// maxRefused bounds the texts that are set aside. Past it, the model is at fault.
	maxRefused = 1000
)

// turn embeds some of a tenant's backlog, and reports whether there was none.
// For another daemon's tenant it only looks how far that one has got.
func (w *Worker) turn(ctx context.Context, b *backlog) (finished bool, err error) {
	model, err := w.Model(ctx)
	if err != nil {
		return false, err
	}
	left := b.Left // Only this goroutine changes it.
	offsets, err := w.pick(ctx, b, model)
	if err != nil || len(offsets) == 0 {
		return true, err
	}
	if !w.store.Owns(b.tenant) {
		if b.shrunk.IsZero() || b.Left < left {
			b.shrunk = time.Now()
		}
		return time.Since(b.shrunk) > patience, nil
	}
	b.shrunk = time.Time{}
	var jobs []job
	for _, offset := range offsets {
		more, err := w.unstored(ctx, b.tenant, offset, model)
		if err != nil {
			return false, err
		}
		if len(more) == 0 {
			if err := w.refuse(b, offset, errors.New("its embedding is stored, but the plugin that searches by meaning has not taken it")); err != nil {
				return false, err
			}
		}
		if jobs = append(jobs, more...); len(jobs) >= turnChunks {
			break
		}
	}
	spent := 0
	for call := range slices.Chunk(jobs, callChunks) {
		err := w.embed(ctx, b, model, call)
		if errors.Is(err, ErrOvertaken) {
			break
		} else if err != nil {
			return false, err
		}
		spent += len(call)
		if !w.store.Owns(b.tenant) || spent >= turnChunks && !w.mayRunOn(b, call[len(call)-1].payload.SourceOffset) {
			break
		}
	}
	return false, nil
}

// mayRunOn reports whether a text may have more than its turn: the model has not
// refused it, and no other tenant waits.
func (w *Worker) mayRunOn(b *backlog, offset uint64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	return b.refused[offset] == nil &&
		!slices.ContainsFunc(w.queue, func(other *backlog) bool { return other != b && !other.due.After(now) })
}

// pick returns the next offsets to embed, less those that were refused.
func (w *Worker) pick(ctx context.Context, b *backlog, model provider.Model) ([]uint64, error) {
	w.mu.Lock()
	limit := turnEvents + len(b.refused)
	w.mu.Unlock()
	offsets, count, err := w.store.Missing(ctx, b.tenant, model, limit)
	if err != nil {
		return nil, err
	}
	w.update(func() {
		offsets = slices.DeleteFunc(offsets, func(offset uint64) bool { return b.refused[offset] != nil })
		b.Left = count - min(count, uint64(len(b.refused)))
	})
	return offsets, nil
}

// unstored returns the chunks of an event that the log lacks. A long text takes
// several calls, and may have been interrupted.
func (w *Worker) unstored(ctx context.Context, tenant string, offset uint64, model provider.Model) ([]job, error) {
	source, err := w.store.Source(ctx, tenant, offset)
	if err != nil {
		return nil, err
	}
	chunks, err := w.Chunks(ctx, model, source.Text[source.Start:])
	if err != nil {
		return nil, err
	}
	jobs := slices.DeleteFunc(jobsFor(source, model, chunks), func(j job) bool {
		stored, lookup := w.store.Has(ctx, tenant, j.id(model.Dimensions))
		err = errors.Join(err, lookup)
		return stored || err != nil
	})
	return jobs, err
}

// embed stores the vectors of some chunks. If the model fails on them but works
// on other text, it halves them until it finds which to set aside, so that one
// text cannot hold up the rest.
func (w *Worker) embed(ctx context.Context, b *backlog, model provider.Model, jobs []job) error {
	events, err := w.derive(ctx, model, jobs)
	if err == nil {
		if err := w.store.Append(ctx, b.tenant, events); err != nil {
			return err
		}
		w.update(func() {
			b.Failure, b.Failures = nil, 0
			for _, j := range jobs {
				if j.payload.Chunk == j.payload.Chunks-1 {
					b.Done, b.Left = b.Done+1, b.Left-min(b.Left, 1)
				}
			}
		})
		return nil
	}
	if _, probe := w.derive(ctx, model, []job{{text: "a short sentence"}}); probe != nil {
		return err
	}
	if half := len(jobs) / 2; half > 0 {
		if err := w.embed(ctx, b, model, jobs[:half]); err != nil {
			return err
		}
		return w.embed(ctx, b, model, jobs[half:])
	}
	// A provider that was restarted just then fails once on any text.
	if events, err = w.derive(ctx, model, jobs); err == nil {
		return w.store.Append(ctx, b.tenant, events)
	}
	// The refusal may quote the text, so none is kept of one that has been erased.
	if err := w.store.Append(ctx, b.tenant, nil); err != nil {
		return err
	}
	return errors.Join(ctx.Err(), w.refuse(b, jobs[0].payload.SourceOffset, err))
}

func (w *Worker) refuse(b *backlog, offset uint64, cause error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(b.refused) >= maxRefused {
		return cause
	}
	if b.refused == nil {
		b.refused = map[uint64]error{}
	}
	b.Refusal = fmt.Errorf("the event at offset %d: %w", offset, cause)
	b.refused[offset] = b.Refusal
	return nil
}
