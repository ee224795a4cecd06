package status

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
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/cluster"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/extract"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/room"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/sinks"
	"github.com/memrt/memrt/runtime/internal/sources"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/runtime/internal/vectors"
)

// StatusRequest asks about one tenant, for [Store.Status] and [Store.Sync].
type StatusRequest struct {
	Tenant string
	// Wait bounds the wait for projections to catch up. Zero means half an hour
	// for Sync. For Status it means a second, or Options.Wait in a lazy store.
	Wait time.Duration
	// Brief leaves Tenants and Users at zero, since counting them takes longer the more there are.
	Brief bool
}

// Status is the state of a tenant's log and projections.
type Status struct {
	Tenant string `json:"tenant"`
	// Status is OK if every projection, the embedding and the extraction are, and Partial otherwise.
	// It is Unavailable while an unfinished erasure holds the tenant up.
	Status health.Health `json:"status"`
	// Reason says why the log itself may be behind: its brokers, a source or an erasure.
	Reason string `json:"reason,omitempty"`
	// Offset is that of the tenant's last event.
	Offset uint64 `json:"offset"`
	// Events leaves out the runtime's own, such as embeddings.
	Events uint64 `json:"events"`
	// Tenants counts the store's tenants or, for one of several daemons, those of the partitions that it mirrors.
	Tenants int `json:"tenants"`
	// Users counts the tenant's users in the same way. Each has projections of its own, which are not in this status.
	Users       int                      `json:"users,omitempty"`
	Projections []setup.ProjectionStatus `json:"projections"`
	// Installing is a plugin that has yet to take its place among those, if there is one.
	Installing *plugins.Installing `json:"installing,omitempty"`
	// Embedding is absent if no embedder is set.
	Embedding *vectors.EmbeddingStatus `json:"embedding,omitempty"`
	// Extraction is absent if no extractor is set. A tenant's covers its users.
	Extraction *extract.ExtractionStatus `json:"extraction,omitempty"`
	// Log and Cluster are absent for a local log, and Hooks if none has run.
	Log     *storage.LogStatus     `json:"log,omitempty"`
	Cluster *cluster.ClusterStatus `json:"cluster,omitempty"`
	Sources []sources.SourceStatus `json:"sources,omitempty"`
	Hooks   *capture.HookStatus    `json:"hooks,omitempty"`
	// Sinks have no bearing on Status, since no answer depends on them.
	Sinks []sinks.SinkStatus `json:"sinks,omitempty"`
	// Erasures has the tenant's unfinished erasure, and for an admin of the store everyone's.
	Erasures []eraser.UnfinishedErasure `json:"unfinished_erasures,omitempty"`
	// Disk says that the disk is short of room, or is empty.
	Disk string `json:"disk,omitempty"`
	// Sandbox says that plugins are interpreted, and so slow, or is empty.
	Sandbox string `json:"sandbox,omitempty"`
}

// Status describes a tenant's log and projections, after a short wait for them
// to catch up.
func (s *Service) Status(ctx context.Context, request StatusRequest) (Status, error) {
	wait := time.Second
	if s.Background.Lazy {
		wait = s.Reads.Wait // Nothing else would ever catch them up.
	}
	status, err := s.status(ctx, request, time.Now().Add(cmp.Or(request.Wait, wait)))
	if eraser.IsHeldUp(err) {
		return s.heldStatus(ctx, cmp.Or(request.Tenant, event.DefaultTenant), err)
	}
	return status, err
}

// heldStatus is all that can be said of a tenant without reading it.
func (s *Service) heldStatus(ctx context.Context, tenant string, cause error) (Status, error) {
	status := Status{Tenant: tenant, Status: health.Unavailable, Reason: cause.Error(), Projections: []setup.ProjectionStatus{}}
	s.describeDisk(ctx, &status)
	var headErr, countErr error
	status.Offset, headErr = s.Log.Head(ctx, tenant)
	status.Events, countErr = s.Log.CountTypes(ctx, tenant, "*")
	censusErr := s.count(ctx, &status)
	return status, cmp.Or(headErr, countErr, censusErr)
}

func (s *Service) count(ctx context.Context, status *Status) error {
	census, err := s.Cluster.Census(ctx)
	status.Tenants, status.Users = len(census.UsersOf), census.UsersOf[status.Tenant]
	return err
}

func (s *Service) describeDisk(ctx context.Context, status *Status) {
	status.Erasures = slices.DeleteFunc(s.Eraser.UnfinishedErasures(), func(e eraser.UnfinishedErasure) bool {
		return e.Tenant != status.Tenant && users.Tenant(e.Tenant) != status.Tenant && !access.SeesStore(ctx)
	})
	if !room.Spares(s.Log.Directory.Files, s.Log.Directory.Path, 0) {
		status.Disk = fmt.Sprintf("less than %d MiB is free, so no checkpoint is written and starts are slower: free some space", room.ReserveBytes>>20)
	}
}

// Sync waits until a tenant's events are durable, read for facts and embedded, and its projections
// and sinks have caught up, or until they can go no further. The status says which.
func (s *Service) Sync(ctx context.Context, request StatusRequest) (Status, error) {
	deadline := time.Now().Add(cmp.Or(request.Wait, 30*time.Minute))
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return Status{}, err
	}
	if err := errors.Join(s.Spool.AdmitAll(ctx), s.Sources.Sync(ctx, deadline), s.Agent.Sync(ctx, tenant, deadline)); err != nil {
		return Status{}, err
	}
	if err := s.Extract.Sync(ctx, tenant, deadline); err != nil {
		return Status{}, err
	}
	if s.Vectors.Worker != nil {
		if _, err := s.status(ctx, request, deadline); err != nil {
			return Status{}, err
		}
		if err := s.embed(ctx, tenant, deadline); err != nil {
			return Status{}, err
		}
	}
	if err := errors.Join(s.Log.Sync(ctx), s.Sinks.Sync(ctx, tenant, deadline)); err != nil {
		return Status{}, err
	}
	return s.status(ctx, request, deadline)
}

// embed waits for the vectors of a tenant, and of those of its users that this daemon keeps.
func (s *Service) embed(ctx context.Context, tenant string, deadline time.Time) error {
	// A few failures in a row give a crashed provider the time to restart.
	const failures = 4
	var held []string
	if !users.IsSpace(tenant) {
		var err error
		if held, err = s.Background.Tenants(ctx); err != nil {
			return err
		}
	}
	s.Vectors.Retry(tenant)
	names := []string{tenant}
	for _, name := range held {
		if users.IsSpace(name) && users.Tenant(name) == tenant {
			if s.Vectors.MayLag(ctx, name) {
				s.Vectors.Retry(name)
			}
			names = append(names, name)
		}
	}
	for _, name := range names {
		if err := s.Vectors.Await(ctx, name, deadline, failures); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) status(ctx context.Context, request StatusRequest, deadline time.Time) (Status, error) {
	at, err := s.Reads.Point(ctx, request.Tenant, timeline.AsOf{}, 0)
	if err != nil {
		return Status{}, err
	}
	status := Status{Tenant: at.Tenant, Status: health.OK, Offset: at.Offset, Projections: []setup.ProjectionStatus{}}
	if sandbox.Interpreted() {
		status.Sandbox = "plugins are interpreted, which is about seven times slower: the processor is not supported, or memory may not be made executable"
	}
	if !request.Brief {
		if err := s.count(ctx, &status); err != nil {
			return Status{}, err
		}
	}
	if status.Events, err = s.Log.CountTypes(ctx, at.Tenant, "*"); err != nil {
		return Status{}, err
	}
	if status.Installing, err = s.Plugins.Installing(ctx, at.Tenant); err != nil {
		return Status{}, err
	}
	serving := s.Setup.Current().Serving(at.Tenant)
	found := make([]setup.ProjectionStatus, len(serving))
	var group errgroup.Group
	for i, p := range serving {
		group.Go(func() error {
			p, report, err := s.Setup.Report(ctx, setup.ProjectionRequest{Tenant: at.Tenant, Plugin: p.Name()}, deadline)
			if err == nil {
				found[i] = setup.StatusOf(p.Plugin, &report)
			} else if _, removed := errors.AsType[*fault.Error](err); removed {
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
			status.Status = health.Partial
		}
	}
	at.Deadline = deadline
	status.Embedding, err = s.Vectors.Status(ctx, at)
	if status.Embedding != nil && status.Embedding.Status != health.OK {
		status.Status = health.Partial
	}
	if err == nil {
		status.Extraction, err = s.Extract.Status(ctx, at.Tenant)
	}
	if status.Extraction != nil && status.Extraction.Status != health.OK {
		status.Status = health.Partial
	}
	if err == nil {
		s.describeInputs(ctx, &status)
		status.Sinks = s.Sinks.Status(ctx, status.Tenant)
		s.describeDisk(ctx, &status)
	}
	return status, err
}

// describeInputs adds the state of whatever feeds the log.
func (s *Service) describeInputs(ctx context.Context, status *Status) {
	status.Log, status.Cluster = s.Log.Status(), s.Cluster.Status()
	status.Sources, status.Hooks = s.Sources.Status(ctx, status.Tenant), s.Spool.Status(ctx, status.Tenant)
	status.Reason = s.Reads.Caveat(ctx, projection.Point{Tenant: status.Tenant})
	if status.Reason != "" {
		status.Status = health.Partial
	}
}
