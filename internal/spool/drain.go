package spool

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/runtime/capture"
)

const (
	batchEntries = 200
	batchBytes   = 256 << 10
	// abandonedAfter is longer than any hook lives.
	abandonedAfter = time.Minute
)

// Receiver is where a spool drains to.
type Receiver struct {
	// Admit stores observations durably, and takes an id that it has for a no-op.
	Admit func(tenant string, observations []capture.Observation) error
	// Refused reports whether an error of Admit would come again at every attempt.
	Refused func(error) bool
	// Waits, unless nil, names the tenants whose entries are to be left for later.
	Waits func(tenant string) bool
}

// Drain hands on what waits, in order, and stops at the first failure that may
// pass. An entry is deleted only once it is stored, so a crash repeats it, and its
// id makes that harmless.
func (s Spool) Drain(to Receiver) error {
	var batch []Entry
	sizeBytes := 0
	left := map[string]bool{} // Once an entry is left, so are its tenant's later ones.
	for entry, err := range s.entries(waitingDir) {
		if err != nil {
			return err
		}
		if entry.Unreadable {
			if err := s.reject(entry, entry.Reason); err != nil && !errors.Is(err, os.ErrNotExist) { // Another drain may have been first.
				return err
			}
			continue
		}
		if left[entry.Tenant] || to.Waits != nil && to.Waits(entry.Tenant) {
			left[entry.Tenant] = true
			continue
		}
		size := sizeOf(entry.Path)
		if len(batch) > 0 && (len(batch) == batchEntries || sizeBytes+size > batchBytes || entry.Tenant != batch[0].Tenant) {
			if err := s.send(batch, to); err != nil {
				return err
			}
			batch, sizeBytes = nil, 0
		}
		batch, sizeBytes = append(batch, entry), sizeBytes+size
	}
	if len(batch) == 0 {
		return nil
	}
	return errors.Join(s.send(batch, to), s.remove(abandoned, partialDir))
}

func abandoned(entry *Entry) bool { return !entry.IsBeingWritten() }

// IsBeingWritten reports whether a hook that still runs may be adding the entry.
func (e *Entry) IsBeingWritten() bool {
	info, err := os.Stat(e.Path)
	return unixpath.Base(unixpath.Dir(e.Path)) == partialDir && (err != nil || time.Since(info.ModTime()) < abandonedAfter)
}

// send halves a batch that is refused, until it finds the entries at fault.
func (s Spool) send(batch []Entry, to Receiver) error {
	observations := make([]capture.Observation, len(batch))
	for i := range batch {
		observations[i] = batch[i].Observation
	}
	switch err := to.Admit(batch[0].Tenant, observations); {
	case err == nil:
	case !to.Refused(err):
		return err
	case len(batch) == 1:
		return s.reject(batch[0], err.Error())
	default:
		if err := s.send(batch[:len(batch)/2], to); err != nil {
			return err
		}
		return s.send(batch[len(batch)/2:], to)
	}
	for _, entry := range batch {
		if err := removeFile(entry.Path); err != nil {
			return err
		}
	}
	// A file that came back after a power failure could outlast its event's erasure.
	return syncDir(unixpath.Join(s.dir, waitingDir))
}

// reject keeps an entry with the reason, in place of the oldest if there are too many.
func (s Spool) reject(entry Entry, reason string) error {
	dir, name := unixpath.Join(s.dir, rejectedDir), unixpath.Base(entry.Path)
	names, err := s.list(rejectedDir)
	if err == nil && len(names) >= maxRejected {
		err = removeFile(unixpath.Join(dir, slices.Min(names)))
	}
	if err := errors.Join(err, makeDir(dir)); err != nil {
		return err
	}
	if entry.Unreadable {
		return os.Rename(entry.Path, unixpath.Join(dir, name))
	}
	entry.Reason = reason
	data, err := encode(entry)
	if err == nil {
		err = s.write(rejectedDir, name, data)
	}
	if err != nil {
		return err
	}
	return removeFile(entry.Path)
}
