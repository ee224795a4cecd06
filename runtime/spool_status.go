package runtime

import (
	"context"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
)

// hookStatus returns nil if no hook has anything to report.
func (s *Store) hookStatus(ctx context.Context, tenant string) *capture.HookStatus {
	if s.spool.asks == nil {
		return nil
	}
	caller := callerOf(ctx)
	return s.spool.StatusOf(func(entry *spool.Entry) bool {
		// One that names no tenant that can exist is shown to all, or none would see it.
		_, err := tenantName(entry.Tenant)
		return caller.has(entry.Observation.Project) && (entry.Unreadable || err != nil || spooledFor(entry, tenant))
	})
}
