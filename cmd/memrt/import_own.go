package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/memrt/memrt/cmd/memrt/internal/exportfile"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// importOwn stores an export of memrt's as it was.
func (a *app) importOwn(ctx context.Context, file *os.File, dryRun bool) (total imported, err error) {
	if err := a.checkExport(ctx, file); err != nil {
		return total, nothingImported(err)
	}
	expected, err := a.checkTenants(ctx, file)
	if err != nil {
		return total, nothingImported(err)
	} else if dryRun {
		return expected, nil
	}
	for request, err := range a.exportBatches(file) {
		var stored runtime.Appended
		if err == nil {
			stored, err = call(ctx, a, owner.Memory.Import, request)
		}
		if err != nil {
			return total, total.cutShort(err)
		}
		total.add(stored)
	}
	return total, nil
}

// exportBatches moves the events to the tenant that the user named, if any.
func (a *app) exportBatches(file *os.File) iter.Seq2[runtime.ImportRequest, error] {
	return runtime.ImportBatches(func(yield func(event.Event, error) bool) {
		for e, err := range exportfile.Read(fromStart(file)) {
			if e.TenantID = cmp.Or(a.tenant, e.TenantID, event.DefaultTenant); !yield(e, err) {
				return
			}
		}
	})
}

// checkExport reads a whole export, and needs no store.
func (a *app) checkExport(ctx context.Context, file *os.File) error {
	heads, ids := map[string]uint64{}, map[[16]byte]struct{}{}
	for e, err := range exportfile.Read(fromStart(file)) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		tenant := cmp.Or(e.TenantID, event.DefaultTenant)
		sum := sha256.Sum256(fmt.Appendf(nil, "%q%s", tenant, e.ID))
		if _, taken := ids[[16]byte(sum[:])]; taken {
			return fmt.Errorf("the id %.80q comes twice, which it never does in one export", e.ID)
		} else if e.Offset <= heads[tenant] {
			return fmt.Errorf("the event %.80q has offset %d, after one with %d: an export's order must be kept", e.ID, e.Offset, heads[tenant])
		}
		heads[tenant], ids[[16]byte(sum[:])] = e.Offset, struct{}{}
	}
	switch {
	case len(heads) == 0:
		return errors.New("it has no events")
	case len(heads) > 1 && a.tenant != "":
		return tooManyTenants(len(heads))
	}
	return nil
}

// checkTenants asks whether each tenant holds nothing but the start of its part.
func (a *app) checkTenants(ctx context.Context, file *os.File) (expected imported, err error) {
	heads, passed := map[string]uint64{}, map[string]uint64{}
	for request, err := range a.exportBatches(file) {
		tenant := request.Tenant
		if err == nil && request.After == "" {
			var page runtime.ExportPage
			page, err = call(ctx, a, owner.Memory.Export, runtime.ExportRequest{Tenant: tenant, ReceiptsOnly: true})
			heads[tenant] = page.Through
		}
		// A batch that lies wholly past the tenant's last event has nothing to differ from.
		if request.DryRun = true; err == nil && passed[tenant] <= heads[tenant] {
			_, err = call(ctx, a, owner.Memory.Import, request)
		}
		if err != nil {
			return expected, err
		}
		for _, e := range request.Events {
			if passed[tenant] = e.Offset; e.Offset <= heads[tenant] {
				expected.Duplicates++
			} else {
				expected.Appended++
			}
		}
	}
	return expected, nil
}
