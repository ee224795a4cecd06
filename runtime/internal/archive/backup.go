package archive

import (
	"context"
	"io"
	"iter"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/backup"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Exporter is a store to read whole: a [Store], or a client of one.
type Exporter interface {
	Tenants(ctx context.Context) (Tenants, error)
	Export(ctx context.Context, request ExportRequest) (ExportPage, error)
	ExportSetup(ctx context.Context, request ExportRequest) (ExportPage, error)
}

// Backup writes a backup of a store, which may be in use. It holds every event
// that was acknowledged before the call, and only whole batches.
func Backup(ctx context.Context, from Exporter, w io.Writer) (copied Copied, err error) {
	err = backup.Write(w, everything(ctx, from, &copied, nil))
	return copied, err
}

type exportFunc = func(context.Context, ExportRequest) (ExportPage, error)

// everything yields a store's events, less those that the log into has, unless
// that is nil, and counts them. The setup comes first, so that a source's
// position in it is never ahead of the events.
func everything(ctx context.Context, from Exporter, copied *Copied, into log.Log) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		counting := func(e event.Event, err error) bool {
			copied.Events++
			return yield(e, err)
		}
		pass := func(request ExportRequest, export exportFunc) (spaces []string, more bool) {
			var err error
			if request.Cursor, err = resumeAt(ctx, into, request, export); err != nil {
				yield(event.Event{}, err)
				return nil, false
			}
			return exportLog(ctx, export, request, counting)
		}
		if _, more := pass(ExportRequest{Tenant: log.SystemTenant}, from.ExportSetup); !more {
			return
		}
		all, err := from.Tenants(ctx)
		if err != nil {
			yield(event.Event{}, err)
			return
		}
		for _, tenant := range all.Tenants {
			copied.Tenants++
			spaces, more := pass(ExportRequest{Tenant: tenant}, from.Export)
			for i := 0; more && i < len(spaces); i++ {
				_, more = pass(ExportRequest{Tenant: tenant, Space: spaces[i]}, from.Export)
			}
			if !more {
				return
			}
		}
	}
}
