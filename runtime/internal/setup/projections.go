package setup

import (
	"context"
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/users"
)

// ProjectionRequest names one plugin's projection of one tenant.
type ProjectionRequest struct {
	Tenant, Plugin string
	// Wait bounds the wait for it to catch up. Zero means Options.Wait.
	Wait time.Duration
}

// ProjectionStatus is the state of one plugin for one tenant.
type ProjectionStatus struct {
	Plugin      string        `json:"plugin"`
	Version     string        `json:"version"`
	Status      health.Health `json:"status"`
	Reason      string        `json:"reason,omitempty"`
	Offset      uint64        `json:"offset"`
	Lag         uint64        `json:"lag"`
	DeadLetters uint64        `json:"dead_letters"`
	Halted      bool          `json:"halted,omitempty"`
	// Dismissed counts the dead letters that an operator has accepted. They are not among DeadLetters.
	Dismissed uint64 `json:"dismissed,omitempty"`
	// Drift lists how writers have moved from what the plugin declares, with no dead letter to show for it.
	// Each is also in Reason, if events are lost by it, or else in Warnings.
	Drift []string `json:"drift,omitempty"`
	// Folded counts the events that the plugin took, and Fuel what they cost.
	Folded      uint64 `json:"folded"`
	Fuel        uint64 `json:"fuel"`
	MemoryBytes uint64 `json:"memory_bytes"`
	// TableBytes is what its rows count towards the tenant's quota.
	TableBytes uint64 `json:"table_bytes,omitempty"`
	// Checkpoint is the offset of the newest checkpoint, or 0.
	Checkpoint uint64 `json:"checkpoint"`
	// Warnings tell of a dropped checkpoint, or a field that has stopped arriving.
	Warnings []string `json:"warnings,omitempty"`
}

// Report catches a projection up, and describes it.
func (s *Service) Report(ctx context.Context, request ProjectionRequest, deadline time.Time) (plugin *Installed, report projection.Report, err error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return nil, report, err
	}
	err = s.Use(request.Plugin, tenant, func(p *Installed) (err error) {
		plugin = p
		report, err = s.Engine.CatchUp(ctx, p.Plugin, tenant, deadline)
		return err
	})
	return plugin, report, err
}

// Recount takes forgotten events out of a projection's counts.
func (s *Service) Recount(ctx context.Context, request ProjectionRequest) error {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return err
	}
	return s.Use(request.Plugin, tenant, func(p *Installed) error { return s.Engine.Recount(ctx, p.Plugin, tenant) })
}

// StatusOf sums a projection's report up.
func StatusOf(plugin *projection.Plugin, r *projection.Report) ProjectionStatus {
	var drift []string
	for _, d := range r.Drift {
		drift = append(drift, d.Message)
	}
	return ProjectionStatus{
		Plugin: plugin.Name(), Version: plugin.Manifest.Version,
		Status: health.Of(r.Failure == nil, r.Reason), Reason: r.Reason,
		Offset: r.Offset, Lag: r.Lag, DeadLetters: r.DeadLetters, Halted: r.Halted, Dismissed: r.Dismissed, Drift: drift,
		Folded: r.State.Folded, Fuel: r.State.Fuel, MemoryBytes: r.MemoryBytes, TableBytes: r.TableBytes,
		Checkpoint: r.Checkpoint, Warnings: r.Warnings,
	}
}

// Reload unloads the projections of a tenant and its users, since an instance keeps the limit on
// memory that it started with. Their checkpoints stay.
func (s *Service) Reload(tenant string) {
	s.Engine.Unload(func(name string) bool { return users.Tenant(name) == tenant })
}

// Compile fills the compile cache, so that the first query does not wait for that.
func (s *Service) Compile() {
	for _, p := range s.Current().Sorted() {
		s.Engine.Compile(p.Plugin)
	}
}
