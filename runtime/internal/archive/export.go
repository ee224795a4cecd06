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
	"github.com/memrt/memrt/runtime/internal/users"
)

// ExportRequest asks for a page of all that a tenant's log holds, the runtime's
// own events included. [Exported] follows the pages.
type ExportRequest struct {
	Tenant string
	// Space, unless empty, asks for the log of one of its users: see [ExportPage.Spaces].
	Space string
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
	// Spaces is on the last page of a tenant that has users. Each key names a user's log, to be exported in turn.
	Spaces []string `json:"spaces,omitempty"`
}

// Tenants names a store's tenants.
type Tenants struct {
	Tenants []string `json:"tenants"`
}

// Tenants lists the tenants that have events, or users.
func (s *Service) Tenants(ctx context.Context) (Tenants, error) {
	if err := s.Spool.AdmitAll(ctx); err != nil {
		return Tenants{}, err
	}
	names, err := s.Log.AllNames(ctx)
	return Tenants{users.Tenants(names)}, err
}

// Export returns a page of a tenant's whole log.
func (s *Service) Export(ctx context.Context, request ExportRequest) (ExportPage, error) {
	if access.IsBound(ctx) {
		return ExportPage{}, fault.Forbidden("a caller that is bound to projects cannot export the whole tenant")
	}
	tenant, err := users.Keyed(request.Tenant, request.Space)
	if err == nil && request.Cursor == 0 {
		err = s.Spool.Admit(ctx, tenant)
	}
	if err != nil {
		return ExportPage{}, err
	}
	page, err := s.export(ctx, tenant, request)
	if err != nil || page.Cursor < page.Through || users.IsSpace(tenant) {
		return page, err
	}
	spaces, err := s.Log.Spaces(ctx, tenant)
	for _, space := range spaces {
		_, key := users.Split(space)
		page.Spaces = append(page.Spaces, key)
	}
	return page, err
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
// every event that was acknowledged before it began, with those of the tenant's users.
func Exported(ctx context.Context, export func(context.Context, ExportRequest) (ExportPage, error), request ExportRequest) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		spaces, more := exportLog(ctx, export, request, yield)
		for i := 0; more && i < len(spaces); i++ {
			_, more = exportLog(ctx, export, ExportRequest{Tenant: request.Tenant, Space: spaces[i], ReceiptsOnly: request.ReceiptsOnly}, yield)
		}
	}
}

// exportLog yields the pages of one log, and returns the spaces that follow it.
func exportLog(ctx context.Context, export exportFunc, request ExportRequest, yield func(event.Event, error) bool) (spaces []string, more bool) {
	for {
		page, err := export(ctx, request)
		if err != nil {
			yield(event.Event{}, err)
			return nil, false
		}
		for _, e := range page.Events {
			if !yield(e, nil) {
				return nil, false
			}
		}
		request.Cursor, request.Through = page.Cursor, page.Through
		if page.Cursor >= page.Through {
			return page.Spaces, true
		}
	}
}
