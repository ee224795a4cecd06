package archive

import (
	"cmp"
	"context"
	"iter"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// ExportRequest asks for a page of all that a tenant's log holds, the runtime's
// own events included. [Exported] follows the pages.
type ExportRequest struct {
	Tenant string
	// ReceiptsOnly gives just the record of erasures, or of the setup that of
	// revoked tokens, for [Restore].
	ReceiptsOnly bool
	// Cursor and Through are those of the page before, or zero.
	Cursor, Through uint64
}

// ExportPage is one page of an export, which is whole once Cursor is Through.
type ExportPage struct {
	Events []event.Event `json:"events"`
	Cursor uint64        `json:"cursor"`
	// Through is where the export ends: the head when it began, or a later
	// receipt, which accounts for the events that later pages lack.
	Through uint64 `json:"through"`
}

// Tenants names a store's tenants.
type Tenants struct {
	Tenants []string `json:"tenants"`
}

// Tenants lists the tenants that have events.
func (s *Service) Tenants(ctx context.Context) (Tenants, error) {
	if err := s.Spool.AdmitAll(ctx); err != nil {
		return Tenants{}, err
	}
	return tenantsOf(ctx, s.Log)
}

func tenantsOf(ctx context.Context, l *storage.Log) (Tenants, error) {
	names, err := l.Tenants(ctx)
	if trouble := l.Trouble(); err == nil && trouble != nil {
		return Tenants{}, fault.Unavailable("a list of tenants now could lack some: %v", trouble)
	}
	return Tenants{names}, err
}

// Export returns a page of a tenant's whole log.
func (s *Service) Export(ctx context.Context, request ExportRequest) (ExportPage, error) {
	if access.IsBound(ctx) {
		return ExportPage{}, fault.Forbidden("a caller that is bound to projects cannot export the whole tenant")
	}
	tenant, err := fault.Tenant(request.Tenant)
	if err == nil && request.Cursor == 0 {
		err = s.Spool.Admit(ctx, tenant)
	}
	if err != nil {
		return ExportPage{}, err
	}
	return s.export(ctx, tenant, request)
}

// ExportSetup is [Store.Export] for the plugins, schemas, tokens and all else
// that belongs to no tenant.
func (s *Service) ExportSetup(ctx context.Context, request ExportRequest) (ExportPage, error) {
	return s.export(ctx, log.SystemTenant, request)
}

func (s *Service) export(ctx context.Context, tenant string, request ExportRequest) (ExportPage, error) {
	head, err := s.Log.Head(ctx, tenant)
	if err = cmp.Or(err, s.Eraser.Enforce(ctx, tenant)); err != nil {
		return ExportPage{}, err
	}
	if caveat := s.Log.Caveat(tenant); caveat != "" {
		return ExportPage{}, fault.Unavailable("an export now could lack acknowledged events: %s", caveat)
	}
	page := ExportPage{Events: []event.Event{}, Through: min(cmp.Or(request.Through, head), head)}
	filter := log.Filter{After: request.Cursor, Through: page.Through}
	if request.ReceiptsOnly {
		filter.Types = eraser.ReceiptTypes
	}
	page.Cursor = page.Through
	if page.Through == 0 {
		return page, nil
	}
	sizeBytes := 0
	for e, err := range s.Log.Read(ctx, tenant, filter) {
		if err != nil {
			return ExportPage{}, err
		}
		sizeBytes += e.Size()
		if len(page.Events) == reads.MaxPageEvents || sizeBytes > reads.MaxPageBytes {
			page.Cursor = page.Events[len(page.Events)-1].Offset
			break
		}
		page.Events = append(page.Events, e)
	}
	lastReceipt, err := s.Log.Purge(ctx, tenant)
	page.Through = max(page.Through, lastReceipt)
	return page, err
}

// Exported yields a whole export, given a method such as [Store.Export]. It has
// every event that was acknowledged before it began.
func Exported(ctx context.Context, export func(context.Context, ExportRequest) (ExportPage, error), request ExportRequest) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for request := request; ; {
			page, err := export(ctx, request)
			if err != nil {
				yield(event.Event{}, err)
				return
			}
			for _, e := range page.Events {
				if !yield(e, nil) {
					return
				}
			}
			request.Cursor, request.Through = page.Cursor, page.Through
			if page.Cursor >= page.Through {
				return
			}
		}
	}
}
