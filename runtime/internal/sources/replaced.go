package sources

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/source"
)

// tenants returns those of the store's that the source may write to.
func (f *sourceFollower) tenants(ctx context.Context) ([]string, error) {
	if !slices.Contains(f.mapping.Tenants, "*") {
		return f.mapping.Tenants, nil
	}
	tenants, err := f.service.Log.Tenants(ctx)
	return slices.DeleteFunc(tenants, func(tenant string) bool { return !f.mapping.Feeds(tenant) }), err
}

// finishReread erases what a reread has replaced, once it has met every record again.
func (t *turn) finishReread(ctx context.Context) error {
	present := t.presentReading()
	if !present.reread.Unfinished || present.reread.Number != t.reading.reread.Number {
		return nil
	}
	for p, until := range present.reread.Until {
		if p >= len(t.ends) || t.next[p] < min(until, t.ends[p]) {
			return nil
		}
	}
	if err := t.eraseReplaced(ctx, present); err != nil {
		return err
	}
	moves, _ := t.unsaved()
	t.moved = true
	return t.write(ctx, source.Entry{Moves: moves, Replaced: true})
}

// eraseReplaced may be repeated, also by two daemons at once.
func (f *sourceFollower) eraseReplaced(ctx context.Context, r *reading) error {
	tenants, err := f.tenants(ctx)
	for i := 0; i < len(tenants) && err == nil; i++ {
		_, err = f.service.Eraser.Erase(ctx, eraser.Request{
			Tenant: tenants[i], Cause: r.cause(), Planned: func(*erasure.Plan) error { return nil },
			Selections: []erasure.Selection{{Events: f.service.replaced(ctx, tenants[i], r), KeepDerived: true}},
		})
	}
	if err != nil {
		return fmt.Errorf("erase the events that the reread of %s has replaced: %w", f.name, err)
	}
	return nil
}

// cause is what the receipts of a reread say.
func (r *reading) cause() string { return fmt.Sprintf("reread:%s:%d", r.name, r.reread.Number) }

// replaced yields the source's events that have a successor. It also yields the successors of
// those that a user forgot during the reread, which can be told only until it has erased any itself.
func (s *Service) replaced(ctx context.Context, tenant string, r *reading) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		untouched := r.reread.Unfinished
		for receipt, err := range s.Log.Read(ctx, tenant, log.Filter{Types: []string{log.TypeReceipt}, Borrow: true}) {
			if err != nil {
				yield(receipt, err)
				return
			}
			untouched = untouched && bind.StringMember(receipt.Payload, "cause") != r.cause()
		}
		writer := r.caller().Name
		for e, err := range s.Log.Read(ctx, tenant, log.Filter{}) {
			goes := false
			if err == nil && e.Stamp.Writer == writer && e.Stamp.Route == event.RouteSource {
				goes, err = s.isReplaced(ctx, tenant, &e, r.reread.Number, untouched)
			}
			if (goes || err != nil) && !yield(e, err) {
				return
			}
		}
	}
}

func (s *Service) isReplaced(ctx context.Context, tenant string, e *event.Event, number int, untouched bool) (bool, error) {
	id, version := source.RecordID(e)
	if version == number && !untouched {
		return false, nil
	}
	newest := number
	if version == number {
		newest--
	}
	_, found, err := s.lastVersion(ctx, tenant, id, newest)
	forgotten := errors.Is(err, log.ErrForgotten)
	if err != nil && !errors.Is(err, log.ErrNotFound) {
		return false, err
	}
	return found > version || version == number && forgotten, nil
}
