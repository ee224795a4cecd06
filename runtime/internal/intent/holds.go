package intent

import (
	"slices"
	"sync"
)

// Holds has the tenants whose erasure has failed, each with its last failure.
// The zero value has none.
type Holds struct{ causes sync.Map }

// Hold notes a failure, and reports whether it is the tenant's first.
func (h *Holds) Hold(tenant string, cause error) (first bool) {
	_, held := h.causes.Swap(tenant, cause)
	return !held
}

// Release ends a hold, and reports whether there was one.
func (h *Holds) Release(tenant string) (held bool) {
	_, held = h.causes.LoadAndDelete(tenant)
	return held
}

// Cause returns nil for a tenant that is not held.
func (h *Holds) Cause(tenant string) error {
	cause, _ := h.causes.Load(tenant)
	err, _ := cause.(error)
	return err
}

// Tenants returns those that are held, sorted.
func (h *Holds) Tenants() (tenants []string) {
	for tenant := range h.causes.Range {
		tenants = append(tenants, tenant.(string))
	}
	slices.Sort(tenants)
	return tenants
}
