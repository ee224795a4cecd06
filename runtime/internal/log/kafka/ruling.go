package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

// maxVoids bounds the void positions of one ruling, give or take a batch.
const maxVoids = 100_000

// A ruling fixes a tenant's verdicts before a position, so that they survive
// compaction. It is in the topic before any tombstone for the records that it
// names, and after the tenant's earlier rulings. It holds no content.
type ruling struct {
	Tenant  string `json:"tenant_id"`
	Through int64  `json:"through"`
	// Receipts has the offsets of those that called for it. It is empty if only copies did.
	Receipts []uint64 `json:"receipts,omitempty"`
	// Void has the positions of the duplicate and refused records since the last ruling.
	Void   []int64  `json:"void,omitempty"`
	Erased []erased `json:"erased,omitempty"`
}

// erased is an event's position, its offset, and its recorded_at in seconds and nanoseconds.
type erased [4]int64

func (r *ruling) positions() []int64 {
	positions := slices.Clone(r.Void)
	for _, e := range r.Erased {
		positions = append(positions, e[0])
	}
	slices.Sort(positions)
	return positions
}

// rule makes the rulings that end with a batch.
func (p *partition) rule(b *batch, fresh []event.Event) error {
	rulings, err := p.voidsSinceRuling(b.tenant)
	if err != nil {
		return err
	}
	last := &rulings[len(rulings)-1]
	last.Through = b.end
	for i := range fresh {
		if fresh[i].Type == log.TypeReceipt {
			if err := p.addReceipt(last, &fresh[i], fresh[:i]); err != nil {
				return err
			}
		}
	}
	for _, r := range rulings {
		if err := p.record(noteDue, erasure{ruling: r}); err != nil {
			return err
		}
	}
	return nil
}

// voidsSinceRuling returns at least one ruling. Each but the last ends with a batch.
func (p *partition) voidsSinceRuling(tenant string) ([]ruling, error) {
	var notes []ruling
	var ruled int64
	filter := log.Filter{EntityID: tenant, Types: []string{noteVoid, noteDue}, Reverse: true}
	for note, err := range p.mirror.Read(p.log.running, book, filter) {
		var r ruling
		if err == nil {
			err = json.Unmarshal(note.Payload, &r)
		}
		if err != nil {
			return nil, err
		}
		if r.Tenant != tenant {
			continue // The system tenant's name selects every entity.
		}
		if note.Type == noteDue {
			ruled = max(ruled, r.Through)
			continue
		}
		if r.Through <= ruled {
			break
		}
		notes = append(notes, r)
	}
	rulings := []ruling{{Tenant: tenant}}
	for _, note := range slices.Backward(notes) {
		if len(rulings[len(rulings)-1].Void) >= maxVoids {
			rulings = append(rulings, ruling{Tenant: tenant})
		}
		if r := &rulings[len(rulings)-1]; note.Through > max(r.Through, ruled) {
			r.Through, r.Void = note.Through, append(r.Void, note.Void...)
			ruled = r.Through
		}
	}
	return rulings, nil
}

// addReceipt adds the events that a receipt erases, which are in the mirror or earlier in its batch.
func (p *partition) addReceipt(r *ruling, e *event.Event, earlier []event.Event) error {
	receipt, err := log.ReadReceipt(e)
	if err != nil {
		return err
	}
	r.Receipts = append(r.Receipts, e.Offset)
	for _, named := range receipt.Erased {
		found, err := p.mirror.ByOffset(p.log.running, r.Tenant, named.Offset)
		if errors.Is(err, log.ErrNotFound) {
			i, ok := slices.BinarySearchFunc(earlier, named.Offset, func(e event.Event, offset uint64) int { return cmp.Compare(e.Offset, offset) })
			if !ok {
				continue // An earlier receipt has erased it.
			}
			found = earlier[i]
		} else if err != nil {
			return err
		}
		at := found.RecordedAt
		r.Erased = append(r.Erased, erased{int64(found.Position) - 1, int64(found.Offset), at.Unix(), int64(at.Nanosecond())})
	}
	return nil
}

// A discard calls for a ruling on a tenant, as a receipt does.
type discard struct {
	Tenant string `json:"tenant_id"`
}

// Discard has the broker erase a tenant's duplicate and refused records. They may be all that it has of an entity.
func (l *Log) Discard(ctx context.Context, tenant string) error {
	p, done, err := l.upToDate(ctx, tenant)
	defer done()
	if err != nil {
		return err
	}
	if rulings, err := p.voidsSinceRuling(tenant); err != nil || len(rulings[0].Void) == 0 {
		return err
	}
	err = retry(ctx, l.options.Timeout, func(ctx context.Context) error {
		if err := p.write(ctx, kindDiscard, discard{tenant}); err != nil {
			return err
		}
		return p.catchUp(ctx)
	})
	if err != nil {
		return fmt.Errorf("the log is %w: %w", log.ErrUnavailable, err)
	}
	nudge(p.due)
	return nil
}

func (p *partition) foldDiscard(r *broker.Record) error {
	var d discard
	if err := unmarshal(r, &d); err != nil || p.pins.through[d.Tenant] > r.Offset {
		return err
	}
	return p.rule(&batch{tenant: d.Tenant, end: r.Offset + 1}, nil)
}
