package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/intent"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Repaired tells what a repair saved and what it could not.
type Repaired struct {
	// Events counts what was saved, the runtime's own events included.
	Events int `json:"events"`
	// Damage names each stretch of a file that could not be read.
	Damage []string `json:"damage"`
	// Lost lists the offsets that are missing, and PerhapsLost those that damage
	// could have held though nothing says so. None of them is used again.
	Lost        []LostEvents `json:"lost"`
	PerhapsLost []LostEvents `json:"perhaps_lost,omitempty"`
	// UnknownBytes counts the lost bytes that may have held a tenant of which nothing is left.
	UnknownBytes int64 `json:"unknown_bytes,omitempty"`
	// Original is where the old log is kept. It is empty if the log was left in
	// place, or if DropsOriginal: the old log could hold what was forgotten.
	Original      string `json:"original,omitempty"`
	DropsOriginal bool   `json:"drops_original,omitempty"`
}

// Repair builds a new local log from every event that is still whole in a
// directory's old one, which must not be open, and drops the checkpoints. It
// finishes any erasure that was under way. In a store that has never erased
// anything, the old log is kept until it does. A log with no damage is not rebuilt.
func Repair(ctx context.Context, dir string, dryRun bool) (r Repaired, err error) {
	path := filepath.Join(dir, storage.LogDir)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return r, fault.NotFound("%s has no local log to repair", dir)
	}
	lock, err := storage.LockDir(dir)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	intents, err := intent.Journal{Files: vfs.OS(), Dir: dir}.List()
	if err != nil {
		return r, err
	}
	r.Damage, r.Lost = []string{}, []LostEvents{}
	isSound, err := r.examine(ctx, path)
	salvage := func(l log.Log) error { return r.salvage(ctx, path, intents, l) }
	switch staged := filepath.Join(dir, storage.StagedLogDir); {
	case err != nil || isSound && dryRun:
		return r, err
	case isSound:
		return r, finishErasuresIn(ctx, dir, intents)
	case dryRun:
		return r, errors.Join(os.RemoveAll(staged), buildLog(ctx, staged, salvage), os.RemoveAll(staged))
	}
	err = replaceLog(ctx, dir, func(path string) error {
		err := os.MkdirAll(filepath.Join(dir, storage.DamagedDir), 0o700)
		if err == nil {
			r.Original, err = os.MkdirTemp(filepath.Join(dir, storage.DamagedDir), "")
		}
		if err != nil {
			return err
		}
		return os.Rename(path, filepath.Join(r.Original, storage.LogDir))
	}, salvage)
	if err != nil || !r.DropsOriginal {
		return r, err
	}
	r.Original = ""
	return r, endIntents(dir, intents)
}

// examine reports whether a log needs no repair. Opening one may drop a torn tail,
// so it is opened only once every batch has been seen to be whole.
func (r *Repaired) examine(ctx context.Context, path string) (isSound bool, err error) {
	var losses segment.Losses
	for _, err := range segment.Salvage(path, &losses) {
		if err = cmp.Or(err, ctx.Err()); err != nil || len(losses.Damage) > 0 {
			return false, err
		}
	}
	if len(losses.Damage) > 0 {
		return false, nil
	}
	l, err := segment.Open(path, segment.Options{})
	if errors.Is(err, fault.ErrDamaged) {
		r.Damage = append(r.Damage, err.Error())
		return false, nil
	} else if err != nil {
		return false, err
	}
	report, err := l.Verify(ctx, nil)
	r.Events, r.Damage = int(report.Events), append(r.Damage, report.Problems...)
	return len(r.Damage) == 0, errors.Join(err, l.Close())
}

func (r *Repaired) salvage(ctx context.Context, path string, intents []*intent.Intent, into log.Log) error {
	var losses segment.Losses
	copied, err := appendAll(ctx, into, segment.Salvage(path, &losses))
	r.Events, r.Damage = copied.Events, append(r.Damage, losses.Damage...)
	if err == nil {
		err = r.accountFor(ctx, into, &losses)
	}
	if err == nil {
		err = purgeIntended(ctx, into, losses.LogID, intents)
	}
	if err == nil {
		r.DropsOriginal, err = eraser.HasErased(ctx, into)
	}
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	return nil
}

// purgeIntended carries out intents on a log with the offsets of the one that has
// an id, which is empty if it is unknown. Damage may have taken their receipts.
func purgeIntended(ctx context.Context, l log.Log, logID string, intents []*intent.Intent) error {
	for _, i := range intents {
		if logID != "" && i.Log != logID {
			continue
		}
		for n := range i.Receipts {
			if _, err := l.Append(ctx, i.Tenant, i.Receipts[n:n+1]); err != nil {
				return err
			}
		}
		if _, err := l.Purge(ctx, i.Tenant); err != nil {
			return err
		}
	}
	return nil
}

// finishErasuresIn does for a sound log what opening its store would.
func finishErasuresIn(ctx context.Context, dir string, intents []*intent.Intent) (err error) {
	l, err := segment.Open(filepath.Join(dir, storage.LogDir), segment.Options{FS: storage.DataFiles(dir)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if len(intents) == 0 {
		return eraser.RemoveOldLogsIfErased(ctx, dir, l)
	}
	if err := errors.Join(storage.RemoveOldLogs(dir), os.RemoveAll(filepath.Join(dir, storage.ProjectionsDir))); err != nil {
		return err
	}
	if err := purgeIntended(ctx, l, l.ID(), intents); err != nil {
		return fmt.Errorf("the log has no damage, but an erasure is not finished: %w", err)
	}
	return endIntents(dir, intents)
}

// endIntents removes the old logs, and then the intents, which have been carried out.
func endIntents(dir string, intents []*intent.Intent) error {
	err := storage.RemoveOldLogs(dir)
	for _, i := range intents {
		if err == nil {
			err = intent.Journal{Files: vfs.OS(), Dir: dir}.Remove(i)
		}
	}
	return err
}
