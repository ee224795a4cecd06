package segment

import (
	"bytes"
	"context"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Purge implements [log.Log]. It swaps one segment at a time for a copy. The
// receipts alone say what is to be done, so after a crash it just goes on.
func (l *Log) Purge(ctx context.Context, tenant string) (uint64, error) {
	if err := l.ready(ctx); err != nil {
		return 0, err
	}
	var due bool
	lastReceipt, err := viewing(l, tenant, func(v *view) (last uint64, err error) {
		if v.erasureHead != 0 {
			last, due, err = v.erasures.progress(v)
		}
		return last, err
	})
	if err != nil || !due {
		return lastReceipt, err
	}
	return l.purge(ctx, tenant)
}

func (l *Log) purge(ctx context.Context, tenant string) (uint64, error) {
	l.purgeMu.Lock()
	defer l.purgeMu.Unlock()
	erasures := l.view(tenant).erasures
	due, lastReceipt := erasures.fates()
	changes, err := l.view(tenant).changesFor(due)
	if err == nil {
		err = l.change(ctx, tenant, changes)
	}
	if err != nil && l.ready(ctx) == nil {
		failure := fmt.Errorf("%w: %w", log.ErrErasing, err)
		erasures.failure.Store(&failure)
		return 0, failure
	} else if err != nil {
		return 0, err
	}
	erasures.failure.Store(nil)
	erasures.carriedOut(lastReceipt)
	return lastReceipt, nil
}

// changesFor leaves out the fates that have been met.
func (v *view) changesFor(due map[uint64]fate) (changes, error) {
	unmet := changes{}
	for offset, f := range due {
		number, stored := v.rows.find(offset)
		if !stored {
			continue
		}
		var next *event.Event
		if f.patch != nil {
			now, err := v.load(number)
			if err != nil {
				return nil, err
			}
			if next, err = v.patched(now, f, due); err != nil {
				return nil, err
			}
			if next != nil && next.ID == now.ID && bytes.Equal(next.Payload, now.Payload) {
				continue
			}
		}
		unmet[offset] = next
	}
	return unmet, nil
}

func (v *view) patched(now *event.Event, f fate, due map[uint64]fate) (*event.Event, error) {
	hidden, err := v.at(f.patch.Hides)
	switch gone := hidden == nil || due[f.patch.Hides].erased; {
	case err != nil:
		return nil, err
	case gone && !v.erasures.erased(f.patch.Hides) && (now.Stamp.Route == event.RouteErasure || now.Type == log.TypeHole):
		// A copy has the outcome of receipts that are yet to come, one of which made this stand-in.
		return now, nil
	case gone && f.erased:
		return nil, nil
	case gone:
		return now, nil
	case f.erased:
		standIn := f.patch.NewStandIn(hidden, f.recordedAt)
		standIn.Position = now.Position
		return &standIn, nil
	default:
		repointed, err := log.Repointed(*now, hidden)
		return &repointed, err
	}
}
