package segment

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// erasures is a tenant's receipts, folded when they are first needed.
type erasures struct {
	// failure is that of the last purge.
	failure atomic.Pointer[error]

	mu sync.Mutex
	// through is the offset up to which they are folded.
	through, lastReceipt uint64
	key                  log.Key
	offsetOfID           map[log.Hash]uint64
	ofEntity             map[log.Hash][]erasedEvent
	// named has a bit for each offset that a receipt has erased.
	named map[uint64]uint64
	// due holds the offsets that may not yet be as the receipts demand.
	due map[uint64]fate
}

// A fate is what the last receipt to name an offset says of it.
type fate struct {
	receipt    uint64
	erased     bool
	recordedAt time.Time
	patch      *log.Patch
}

// catchUp folds the receipts that a view has. The caller holds mu.
func (x *erasures) catchUp(v *view) error {
	if x.through >= v.erasureHead {
		return nil
	}
	if x.due == nil {
		x.offsetOfID, x.named, x.due = map[log.Hash]uint64{}, map[uint64]uint64{}, map[uint64]fate{}
		x.ofEntity = map[log.Hash][]erasedEvent{}
	}
	for _, r := range newSelection(v, log.Filter{After: x.through, Types: []string{log.TypeKey, log.TypeReceipt}}).matchingRows {
		e, err := v.at(r.offset())
		if err != nil {
			return err
		}
		if e.Type == log.TypeKey {
			x.key, err = log.ReadKey(e)
		} else {
			err = x.fold(v, e)
		}
		if err != nil {
			return err
		}
		x.through = e.Offset
	}
	x.through = v.erasureHead
	return nil
}

func (x *erasures) fold(v *view, e *event.Event) error {
	receipt, err := log.ReadReceipt(e)
	if err != nil {
		return err
	}
	x.lastReceipt = e.Offset
	for _, erased := range receipt.Erased {
		x.offsetOfID[erased.ID] = erased.Offset
		if x.named[erased.Offset/64]&(1<<(erased.Offset%64)) == 0 { // A stand-in was no event of its own.
			x.ofEntity[erased.Entity] = append(x.ofEntity[erased.Entity], erasedEvent{erased.Offset, e.Offset})
		}
		x.named[erased.Offset/64] |= 1 << (erased.Offset % 64)
		if _, stored := v.rows.find(erased.Offset); stored {
			x.due[erased.Offset] = fate{receipt: e.Offset, erased: true, recordedAt: erased.RecordedAt}
		}
	}
	for _, patch := range receipt.Patches {
		f := x.due[patch.Offset]
		if f.erased && patch.StandIn == "" {
			continue // Two daemons raced, and the correction that it would keep is erased.
		}
		f.receipt, f.patch = e.Offset, &patch
		x.due[patch.Offset] = f
	}
	return nil
}

// Forgotten implements [log.History].
func (v *view) Forgotten(id string) (uint64, error) {
	if v.erasureHead == 0 {
		return 0, nil
	}
	x := v.erasures
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.catchUp(v); err != nil {
		return 0, err
	}
	return x.offsetOfID[x.key.Hash(id)], nil
}

// readable fails while a purge has left events that no reader may meet.
func (v *view) readable() error {
	if v.erasureHead == 0 {
		return nil
	}
	if failure := v.erasures.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// progress returns the offset of the last receipt, and whether anything is due.
func (x *erasures) progress(v *view) (lastReceipt uint64, due bool, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	err = x.catchUp(v)
	return x.lastReceipt, len(x.due) > 0, err
}

// fates returns what is due, and the last receipt that it comes from.
func (x *erasures) fates() (due map[uint64]fate, lastReceipt uint64) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return maps.Clone(x.due), x.lastReceipt
}

// carriedOut notes that the receipts up to an offset have had their way.
func (x *erasures) carriedOut(lastReceipt uint64) {
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.DeleteFunc(x.due, func(_ uint64, f fate) bool { return f.receipt <= lastReceipt })
}

// erased reports whether a receipt that has been folded erases an offset.
func (x *erasures) erased(offset uint64) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.named[offset/64]&(1<<(offset%64)) != 0
}
