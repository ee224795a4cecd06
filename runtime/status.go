package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/room"
)

// StatusRequest asks about one tenant, for [Store.Status] and [Store.Sync].
type StatusRequest struct {
	Tenant string
	// Wait bounds the wait for projections to catch up. Zero means half an hour
	// for Sync. For Status it means a second, or Options.Wait in a lazy store.
	Wait time.Duration
}

// Status is the state of a tenant's log and projections.
type Status struct {
	Tenant string `json:"tenant"`
	// Status is OK if every projection and the embedding are, and Partial otherwise.
	// It is Unavailable while an unfinished erasure holds the tenant up.
	Status Health `json:"status"`
	// Reason says why the log itself may be behind: its brokers, a source or an erasure.
	Reason string `json:"reason,omitempty"`
	// Offset is that of the tenant's last event.
	Offset uint64 `json:"offset"`
	// Events leaves out the runtime's own, such as embeddings.
	Events uint64 `json:"events"`
	// Tenants counts the store's tenants or, for one of several daemons, those of the partitions that it mirrors.
	Tenants     int                `json:"tenants"`
	Projections []ProjectionStatus `json:"projections"`
	// Embedding is absent if no embedder is set.
	Embedding *EmbeddingStatus `json:"embedding,omitempty"`
	// Log and Cluster are absent for a local log, and Hooks if none has run.
	Log     *LogStatus          `json:"log,omitempty"`
	Cluster *ClusterStatus      `json:"cluster,omitempty"`
	Sources []SourceStatus      `json:"sources,omitempty"`
	Hooks   *capture.HookStatus `json:"hooks,omitempty"`
	// Erasures has the tenant's unfinished erasure, and for an admin of the store everyone's.
	Erasures []UnfinishedErasure `json:"unfinished_erasures,omitempty"`
	// Disk says that the disk is short of room, or is empty.
	Disk string `json:"disk,omitempty"`
}

// ProjectionStatus is the state of one plugin for one tenant.
type ProjectionStatus struct {
	Plugin      string `json:"plugin"`
	Version     string `json:"version"`
	Status      Health `json:"status"`
	Reason      string `json:"reason,omitempty"`
	Offset      uint64 `json:"offset"`
	Lag         uint64 `json:"lag"`
	DeadLetters uint64 `json:"dead_letters"`
	Halted      bool   `json:"halted,omitempty"`
	// Folded counts the events that the plugin took, and Fuel what they cost.
	Folded      uint64 `json:"folded"`
	Fuel        uint64 `json:"fuel"`
	MemoryBytes uint64 `json:"memory_bytes"`
	// Checkpoint is the offset of the newest checkpoint, or 0.
	Checkpoint uint64 `json:"checkpoint"`
	// Warnings tell of a dropped checkpoint, or a field that has stopped arriving.
	Warnings []string `json:"warnings,omitempty"`
}

// Status describes a tenant's log and projections, after a short wait for them
// to catch up.
func (s *Store) Status(ctx context.Context, request StatusRequest) (Status, error) {
	wait := time.Second
	if s.options.Lazy {
		wait = s.options.Wait // Nothing else would ever catch them up.
	}
	status, err := s.status(ctx, request.Tenant, time.Now().Add(cmp.Or(request.Wait, wait)))
	if isHeldUp(err) {
		return s.heldStatus(ctx, cmp.Or(request.Tenant, event.DefaultTenant), err)
	}
	return status, err
}

// heldStatus is all that can be said of a tenant without reading it.
func (s *Store) heldStatus(ctx context.Context, tenant string, cause error) (Status, error) {
	status := Status{Tenant: tenant, Status: Unavailable, Reason: cause.Error(), Projections: []ProjectionStatus{}}
	s.describeDisk(ctx, &status)
	var headErr, countErr, tenantsErr error
	status.Offset, headErr = s.log.Head(ctx, tenant)
	status.Events, countErr = s.log.CountTypes(ctx, tenant, "*")
	status.Tenants, tenantsErr = s.countTenants(ctx)
	return status, cmp.Or(headErr, countErr, tenantsErr)
}

func (s *Store) describeDisk(ctx context.Context, status *Status) {
	status.Erasures = slices.DeleteFunc(s.UnfinishedErasures(), func(e UnfinishedErasure) bool {
		return e.Tenant != status.Tenant && !seesStore(ctx)
	})
	if !room.Spares(s.files, s.options.Dir, 0) {
		status.Disk = fmt.Sprintf("less than %d MiB is free, so no checkpoint is written and starts are slower: free some space", room.ReserveBytes>>20)
	}
}

// Sync waits until a tenant's events are durable and embedded, and its projections
// have caught up, or until they can go no further. The status says which.
func (s *Store) Sync(ctx context.Context, request StatusRequest) (Status, error) {
	deadline := time.Now().Add(cmp.Or(request.Wait, 30*time.Minute))
	tenant, err := tenantName(request.Tenant)
	if err != nil {
		return Status{}, err
	}
	if err := errors.Join(s.admitSpool(ctx), s.syncSources(ctx, deadline), s.syncCapture(ctx, tenant, deadline)); err != nil {
		return Status{}, err
	}
	if s.embedder != nil {
		if _, err := s.status(ctx, tenant, deadline); err != nil {
			return Status{}, err
		}
		// A few failures in a row give a crashed provider the time to restart.
		const failures = 4
		s.embedder.Retry(tenant)
		if err := s.awaitEmbedding(ctx, tenant, deadline, failures, func(embedding.Progress) (bool, error) { return false, nil }); err != nil {
			return Status{}, err
		}
	}
	if err := s.log.Sync(ctx); err != nil {
		return Status{}, err
	}
	return s.status(ctx, tenant, deadline)
}

func (s *Store) status(ctx context.Context, tenant string, deadline time.Time) (Status, error) {
	at, err := s.point(ctx, tenant, AsOf{}, 0)
	if err != nil {
		return Status{}, err
	}
	status := Status{Tenant: at.Tenant, Status: OK, Offset: at.Offset, Projections: []ProjectionStatus{}}
	if status.Tenants, err = s.countTenants(ctx); err != nil {
		return Status{}, err
	}
	if status.Events, err = s.log.CountTypes(ctx, at.Tenant, "*"); err != nil {
		return Status{}, err
	}
	plugins := s.setup.Load().serving(at.Tenant)
	found := make([]ProjectionStatus, len(plugins))
	var group errgroup.Group
	for i, p := range plugins {
		group.Go(func() error {
			p, report, err := s.report(ctx, ProjectionRequest{at.Tenant, p.Name()}, deadline)
			if err == nil {
				found[i] = projectionStatus(p.Plugin, &report)
			} else if _, removed := errors.AsType[*failure](err); removed {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Status{}, err
	}
	for _, p := range found {
		if p.Plugin != "" {
			status.Projections = append(status.Projections, p)
		}
		if p.Reason != "" {
			status.Status = Partial
		}
	}
	at.Deadline = deadline
	if status.Embedding, err = s.embeddingStatus(ctx, at); status.Embedding != nil && status.Embedding.Status != OK {
		status.Status = Partial
	}
	if err == nil {
		s.describeInputs(ctx, &status)
		s.describeDisk(ctx, &status)
	}
	return status, err
}

// countTenants does not make one of several daemons mirror the others' partitions.
func (s *Store) countTenants(ctx context.Context) (count int, _ error) {
	if plan := s.cluster.plan.Load(); s.options.Cluster == nil || plan != nil && len(plan.Addresses) == 1 {
		tenants, err := s.log.Tenants(ctx)
		return len(tenants), err
	}
	for _, p := range s.kafkaLog().Status() {
		count += p.Tenants
	}
	return count, nil
}

// describeInputs adds the state of whatever feeds the log.
func (s *Store) describeInputs(ctx context.Context, status *Status) {
	status.Log, status.Cluster = s.logStatus(), s.Cluster()
	status.Sources, status.Hooks = s.sourceStatus(status.Tenant), s.hookStatus(ctx, status.Tenant)
	if status.Reason = s.caveat(ctx, projection.Point{Tenant: status.Tenant}); status.Reason != "" {
		status.Status = Partial
	}
}

// report catches a projection up, and describes it.
func (s *Store) report(ctx context.Context, request ProjectionRequest, deadline time.Time) (plugin *installed, report projection.Report, err error) {
	tenant, err := tenantName(request.Tenant)
	if err != nil {
		return nil, report, err
	}
	report, err = withPlugin(s, request.Plugin, tenant, func(p *installed) (projection.Report, error) {
		plugin = p
		return s.engine.CatchUp(ctx, p.Plugin, tenant, deadline)
	})
	return plugin, report, err
}

func projectionStatus(plugin *projection.Plugin, r *projection.Report) ProjectionStatus {
	return ProjectionStatus{
		Plugin: plugin.Name(), Version: plugin.Manifest.Version,
		Status: health(r.Failure == nil, r.Reason), Reason: r.Reason,
		Offset: r.Offset, Lag: r.Lag, DeadLetters: r.DeadLetters, Halted: r.Halted,
		Folded: r.State.Folded, Fuel: r.State.Fuel, MemoryBytes: r.MemoryBytes,
		Checkpoint: r.Checkpoint, Warnings: r.Warnings,
	}
}
