package runtime

import (
	"context"
	"io"
	"iter"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/archive"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/users"
)

// Backup writes a backup of a store, which may be in use. It holds every event
// that was acknowledged before the call, and only whole batches.
func Backup(ctx context.Context, from Exporter, w io.Writer) (Copied, error) {
	return archive.Backup(ctx, from, w)
}

// Exported yields a whole export, given a method such as [Store.Export]. It has
// every event that was acknowledged before it began.
func Exported(ctx context.Context, export func(context.Context, ExportRequest) (ExportPage, error), request ExportRequest) iter.Seq2[event.Event, error] {
	return archive.Exported(ctx, export, request)
}

// CheckExported checks that an event is as an export gives it, and normalises it.
// A refusal is an [*event.Error].
func CheckExported(e *event.Event) error { return archive.CheckExported(e) }

// ImportBatches cuts exported events into requests for [Store.Import], each of
// one tenant and within the limits.
func ImportBatches(events iter.Seq2[event.Event, error]) iter.Seq2[ImportRequest, error] {
	return archive.ImportBatches(events)
}

// Repair builds a new local log from every event that is still whole in a
// directory's old one, which must not be open, and drops the checkpoints. It
// finishes any erasure that was under way. In a store that has never erased
// anything, the old log is kept until it does. A log with no damage is not rebuilt.
func Repair(ctx context.Context, dir string, dryRun bool) (Repaired, error) {
	return archive.Repair(ctx, dir, dryRun)
}

// Restore makes a store from a backup, in a directory that holds no events and
// is not open. It checks the backup and the result before anything takes effect.
//
// receipts, unless empty, is a later export with ReceiptsOnly, whose erasures
// and revocations are carried out on the restored store. So is every revocation
// that this user has made on this machine.
func Restore(ctx context.Context, dir string, from io.Reader, receipts []event.Event) (Copied, error) {
	return archive.Restore(ctx, dir, from, receipts)
}

// SplitTenant returns the tenant in an event's TenantID, and the key of the user's space that it is in, if any.
func SplitTenant(stored string) (tenant, space string) { return users.Split(stored) }

// IsReceipt reports whether an event is part of the record of erasures and revocations.
func IsReceipt(e *event.Event) bool { return eraser.IsReceipt(e) }

// Copy copies a whole store to a new one, with either kind of log, which must not
// be open. It keeps ids, offsets, times and stamps, and leaves the source as it is.
//
// A local target is made as by [Restore]. A topic may hold an earlier part of the
// same store, so a copy can be resumed, or repeated to add what is new.
func Copy(ctx context.Context, from Exporter, to Options) (Copied, error) {
	return archive.Copy(ctx, from, to.storage())
}

// Exporter is a store to read whole: a [Store], or a client of one.
type Exporter = archive.Exporter

// Copied counts what a backup, a restore or a copy took.
type Copied = archive.Copied

// Repaired tells what a repair saved and what it could not.
type Repaired = archive.Repaired
