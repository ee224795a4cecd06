package archive

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
)

// typeLost follows the offsets that a tenant has lost from its end, so that they
// are not used again, here or in any copy.
const (
	typeLost   = "memrt.repair.lost"
	lostFormat = 1
)

type lostEnd struct {
	Format int `json:"format"`
	// First is the lowest of those offsets.
	First uint64 `json:"first"`
}

// LostEvents is a run of offsets that no receipt accounts for.
type LostEvents struct {
	// Tenant is empty for plugins, schemas, tokens and the rest of the setup.
	Tenant string `json:"tenant"`
	First  uint64 `json:"first"`
	Last   uint64 `json:"last"`
}

// accountFor notes what a salvaged log lacks, and takes each tenant past it.
func (r *Repaired) accountFor(ctx context.Context, l log.Log, losses *segment.Losses) error {
	r.UnknownBytes = losses.UnknownBytes
	for _, tenant := range slices.Sorted(maps.Keys(losses.Heads)) {
		head := losses.Heads[tenant]
		if err := r.findGaps(ctx, l, tenant, head); err != nil {
			return err
		}
		last := head + losses.MostBeyondHead(tenant)
		if last > head {
			r.PerhapsLost = append(r.PerhapsLost, LostEvents{tenant, head + 1, last})
		}
		if err := skipThrough(ctx, l, tenant, last); err != nil {
			return err
		}
	}
	return nil
}

func skipThrough(ctx context.Context, l log.Log, tenant string, last uint64) error {
	saved, err := l.Head(ctx, tenant)
	if err != nil || saved >= last {
		return err
	}
	payload, _ := json.Marshal(lostEnd{lostFormat, saved + 1}) // It has only numbers.
	_, err = l.Append(ctx, tenant, []event.Event{{ID: event.NewID(), Type: typeLost, EntityID: "memrt:repair", Offset: last + 1, Payload: payload}})
	return err
}

// findGaps notes the offsets up to a head that a tenant lacks.
func (r *Repaired) findGaps(ctx context.Context, l log.Log, tenant string, head uint64) error {
	erased, above := map[uint64]bool{}, head+1
	// A receipt comes after what it erases, so it is met first from the end.
	for e, err := range l.Read(ctx, tenant, log.Filter{Reverse: true}) {
		if err != nil {
			return err
		}
		r.noteGap(tenant, e.Offset, above, erased)
		above = e.Offset
		var told lostEnd
		switch {
		case e.Type == typeLost && json.Unmarshal(e.Payload, &told) == nil:
			above = told.First // An earlier repair has told of those.
		case e.Type == log.TypeReceipt:
			receipt, err := log.ReadReceipt(&e)
			if err != nil {
				return err
			}
			for _, gone := range receipt.Erased {
				erased[gone.Offset] = true
			}
		}
	}
	r.noteGap(tenant, 0, above, erased)
	return nil
}

// noteGap notes the offsets between two that were saved, less the erased at its ends.
func (r *Repaired) noteGap(tenant string, below, above uint64, erased map[uint64]bool) {
	first, end := below+1, above
	for first < end && erased[first] {
		first++
	}
	for first < end && erased[end-1] {
		end--
	}
	if first < end {
		r.Lost = append(r.Lost, LostEvents{tenant, first, end - 1})
	}
}
