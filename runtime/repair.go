package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
)

// Repaired tells what a repair saved and what it could not.
type Repaired struct {
	// Events counts what was saved, the runtime's own events included.
	Events int `json:"events"`
	// Damage names each stretch of a file that could not be read.
	Damage []string `json:"damage"`
	// Lost lists the offsets that are missing between saved events. What came
	// after a tenant's last saved event shows only in Damage.
	Lost []LostEvents `json:"lost"`
	// Original is where the old log is kept. It is empty if the log was left in place.
	Original string `json:"original,omitempty"`
}

// LostEvents is a run of offsets that no receipt accounts for.
type LostEvents struct {
	// Tenant is empty for plugins, schemas, tokens and the rest of the setup.
	Tenant string `json:"tenant"`
	First  uint64 `json:"first"`
	Last   uint64 `json:"last"`
}

// Repair builds a new local log from every event that is still whole in a
// directory's old one, which must not be open, and drops the checkpoints. The old
// log is kept inside the directory until the next erasure. A log with no damage
// is left as it is.
func Repair(ctx context.Context, dir string, dryRun bool) (r Repaired, err error) {
	if info, err := os.Stat(filepath.Join(dir, logDir)); err != nil || !info.IsDir() {
		return r, fail(ErrNotFound, "%s has no local log to repair", dir)
	}
	lock, err := lockDir(dir)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	r.Damage, r.Lost = []string{}, []LostEvents{}
	if isSound, err := r.examine(ctx, filepath.Join(dir, logDir)); isSound || err != nil {
		return r, err
	}
	salvage := func(l log.Log) error { return r.salvage(ctx, filepath.Join(dir, logDir), l) }
	if dryRun {
		staged := filepath.Join(dir, stagedLogDir)
		return r, errors.Join(os.RemoveAll(staged), buildLog(ctx, staged, salvage), os.RemoveAll(staged))
	}
	err = replaceLog(ctx, dir, func(path string) error {
		err := os.MkdirAll(filepath.Join(dir, damagedDir), 0o700)
		if err == nil {
			r.Original, err = os.MkdirTemp(filepath.Join(dir, damagedDir), "")
		}
		if err != nil {
			return err
		}
		return os.Rename(path, filepath.Join(r.Original, logDir))
	}, salvage)
	return r, err
}

// examine reports whether a log needs no repair. Opening one may drop a torn tail,
// so it is opened only once every batch has been seen to be whole.
func (r *Repaired) examine(ctx context.Context, path string) (isSound bool, err error) {
	whole := true
	for _, err := range segment.Salvage(path, func(string) { whole = false }) {
		if err = cmp.Or(err, ctx.Err()); err != nil || !whole {
			return false, err
		}
	}
	if !whole {
		return false, nil
	}
	l, err := segment.Open(path, segment.Options{})
	if errors.Is(err, ErrDamaged) {
		r.Damage = append(r.Damage, err.Error())
		return false, nil
	} else if err != nil {
		return false, err
	}
	report, err := l.Verify(ctx, nil)
	r.Events, r.Damage = int(report.Events), append(r.Damage, report.Problems...)
	return len(r.Damage) == 0, errors.Join(err, l.Close())
}

func (r *Repaired) salvage(ctx context.Context, path string, into log.Log) error {
	noteDamage := func(damage string) { r.Damage = append(r.Damage, damage) }
	copied, err := appendAll(ctx, into, segment.Salvage(path, noteDamage))
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	r.Events = copied.Events
	tenants, err := into.Tenants(ctx)
	for _, tenant := range append([]string{log.SystemTenant}, tenants...) {
		err = errors.Join(err, r.findGaps(ctx, into, tenant))
	}
	return err
}

func (r *Repaired) findGaps(ctx context.Context, l log.Log, tenant string) error {
	erased := map[uint64]bool{}
	var above uint64
	// A receipt comes after what it erases, so it is met first from the end.
	for e, err := range l.Read(ctx, tenant, log.Filter{Reverse: true}) {
		if err != nil {
			return err
		}
		r.noteGap(tenant, e.Offset, above, erased)
		if above = e.Offset; e.Type == log.TypeReceipt {
			if err := markErased(&e, erased); err != nil {
				return err
			}
		}
	}
	r.noteGap(tenant, 0, above, erased)
	return nil
}

func markErased(e *event.Event, erased map[uint64]bool) error {
	receipt, err := log.ReadReceipt(e)
	for _, gone := range receipt.Erased {
		erased[gone.Offset] = true
	}
	return err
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
