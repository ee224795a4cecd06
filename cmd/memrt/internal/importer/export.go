package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/memrt/memrt/cmd/memrt/internal/exportfile"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// export is a file of memrt's own, which is stored as it was.
type export struct {
	file   io.ReaderAt
	tenant string
}

func readExport(ctx context.Context, file io.ReaderAt, into string) (Import, error) {
	if runtime.UserOf(ctx) != "" {
		return nil, errors.New("an export says whose its events are: leave out --user, and each goes to its own user")
	}
	heads, ids := map[string]uint64{}, map[[16]byte]struct{}{}
	for e, err := range exportfile.Read(fromStart(file)) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		tenant := cmp.Or(e.TenantID, event.DefaultTenant)
		sum := sha256.Sum256(fmt.Appendf(nil, "%q%s", tenant, e.ID))
		if _, taken := ids[[16]byte(sum[:])]; taken {
			return nil, fmt.Errorf("the id %.80q comes twice, which it never does in one export", e.ID)
		} else if e.Offset <= heads[tenant] {
			return nil, fmt.Errorf("the event %.80q has offset %d, after one with %d: an export's order must be kept", e.ID, e.Offset, heads[tenant])
		}
		heads[tenant], ids[[16]byte(sum[:])] = e.Offset, struct{}{}
	}
	tenants := map[string]bool{}
	for name := range heads {
		tenant, _ := runtime.SplitTenant(name)
		tenants[tenant] = true
	}
	switch {
	case len(heads) == 0:
		return nil, errors.New("it has no events")
	case len(tenants) > 1 && into != "":
		return nil, tooManyTenants(len(tenants))
	}
	return export{file, into}, nil
}

// batches moves the events, and the users' spaces, to the tenant that the user named, if any.
func (x export) batches() iter.Seq2[runtime.ImportRequest, error] {
	return runtime.ImportBatches(func(yield func(event.Event, error) bool) {
		for e, err := range exportfile.Read(fromStart(x.file)) {
			tenant, _ := runtime.SplitTenant(e.TenantID)
			e.TenantID = cmp.Or(x.tenant, tenant, event.DefaultTenant) + e.TenantID[len(tenant):]
			if !yield(e, err) {
				return
			}
		}
	})
}

// Check asks whether each tenant holds nothing but the start of its part.
func (x export) Check(ctx context.Context, memory owner.Memory) (expected Total, err error) {
	heads, passed := map[[2]string]uint64{}, map[[2]string]uint64{}
	for request, err := range x.batches() {
		tenant := [2]string{request.Tenant, request.Space}
		if err == nil && request.After == "" {
			var page runtime.ExportPage
			page, err = memory.Export(ctx, runtime.ExportRequest{Tenant: request.Tenant, Space: request.Space, ReceiptsOnly: true})
			heads[tenant] = page.Through
		}
		// A batch that lies wholly past the tenant's last event has nothing to differ from.
		if err == nil && passed[tenant] <= heads[tenant] {
			request.DryRun = true
			_, err = memory.Import(ctx, request)
		}
		if err != nil {
			return expected, err
		}
		for _, e := range request.Events {
			passed[tenant] = e.Offset
			if e.Offset <= heads[tenant] {
				expected.Duplicates++
			} else {
				expected.Appended++
			}
		}
	}
	return expected, nil
}

func (x export) Store(ctx context.Context, memory owner.Memory) (total Total, _ error) {
	for request, err := range x.batches() {
		var stored runtime.Appended
		if err == nil {
			stored, err = memory.Import(ctx, request)
		}
		if err != nil {
			return total, err
		}
		total.add(stored)
	}
	return total, nil
}
