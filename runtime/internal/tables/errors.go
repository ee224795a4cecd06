package tables

import (
	"context"
	"errors"
)

var (
	// ErrDamaged means that a file is corrupt or missing, or that the disk failed or
	// is full. Every call fails with it from then on, until [Store.Discard].
	ErrDamaged = errors.New("the store of tables is damaged")
	// ErrSeveralOwners is the failure of [Reader.Get] for a key that has more than one row.
	ErrSeveralOwners = errors.New("several entities hold a row with this key")
	// ErrBadCursor is the failure of a scan whose cursor no scan can have returned.
	ErrBadCursor = errors.New("the cursor does not come from a scan")
	// ErrStale is the failure of a [Batch] whose space has changed since it began, and
	// perhaps of a [Reader] whose space has since dropped versions. A new one works.
	ErrStale = errors.New("the tables changed while they were in use")
	// ErrRedone is the failure of [Reader.Changes] from before a [Space.Redo].
	ErrRedone = errors.New("an erasure has dropped the record of those changes")
	// ErrClosed is the failure of what is used after its Close or Commit.
	ErrClosed = errors.New("the tables are closed")
)

// isRefusal reports whether an error says nothing of the store's health.
func isRefusal(err error) bool {
	return errors.Is(err, ErrSeveralOwners) || errors.Is(err, ErrStale) || errors.Is(err, ErrRedone) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

var errNoEvent = errors.New("a table is used before any event")
