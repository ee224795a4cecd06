package runtime

import (
	"context"
	"encoding/json"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/group"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	warmFile   = "warm.json"
	warmFormat = 1
)

// warmRecord says which partitions a data directory has mirrors and checkpoints of.
type warmRecord struct {
	Format     int    `json:"format"`
	Log        string `json:"log"`
	Partitions []int  `json:"partitions"`
}

// holding is a partition that this daemon owns or stands by for.
type holding struct {
	release context.CancelFunc
	// owned and warm are guarded by the cluster's mutex. Warm means that the
	// partition has caught up since it was gained.
	owned, warm bool
	// gained is signalled when the daemon becomes its owner.
	gained chan struct{}
}

func warmingAtOnce() int { return max(1, goruntime.GOMAXPROCS(0)/2) }

// followPlans takes up and lets go of partitions as the group's plans say.
func (s *Store) followPlans() {
	c := &s.cluster
	for {
		select {
		case <-c.planned:
		case <-s.closing.Done():
			return
		}
		plan := c.plan.Load()
		owned, held := s.carryOut(plan)
		s.options.Logger.Info("the group shared out the partitions", "generation", plan.Generation,
			"daemons", len(plan.Addresses), "owned", owned, "standby", held-owned)
	}
}

func (s *Store) carryOut(plan *group.Plan) (owned, held int) {
	c := &s.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	for partition := range plan.Duties {
		h := c.held[partition]
		if !plan.Holds(partition) {
			if h != nil {
				h.release()
				delete(c.held, partition)
			}
			c.log.Release(partition)
			c.stored = slices.DeleteFunc(c.stored, func(stored int) bool { return stored == partition })
			continue
		}
		if h == nil {
			ctx, release := context.WithCancel(s.closing)
			h = &holding{release: release, gained: make(chan struct{}, 1)}
			c.held[partition] = h
			_ = c.log.Follow(partition) // Warming meets the same failure, and reports it.
			s.background.Go(func() { s.hold(ctx, partition, h) })
		}
		if plan.Owns(partition) {
			owned++
			if !h.owned {
				select {
				case h.gained <- struct{}{}:
				default:
				}
			}
		}
		h.owned = plan.Owns(partition)
	}
	s.noteWarmth(plan)
	return owned, len(c.held)
}

// hold keeps a partition warm until ctx ends.
func (s *Store) hold(ctx context.Context, partition int, h *holding) {
	c := &s.cluster
	s.persist(ctx, partition, func() error { return s.warm(ctx, partition) })
	c.mu.Lock()
	h.warm = ctx.Err() == nil
	s.noteWarmth(c.plan.Load())
	c.mu.Unlock()
	for {
		select {
		case <-h.gained:
			s.persist(ctx, partition, func() error { return s.resumePartition(ctx, partition) })
		case <-ctx.Done():
			return
		}
	}
}

// persist tries some work on a partition until it succeeds or ctx ends.
func (s *Store) persist(ctx context.Context, partition int, work func() error) {
	for told := false; ; told = true {
		err := work()
		if err == nil || ctx.Err() != nil {
			return
		}
		if !told {
			s.options.Logger.Warn("could not catch up on a partition, and trying again", "partition", partition, "error", err)
		}
		s.rest(followRest)
	}
}

// warm catches up the projections of a partition for which a query would wait long.
func (s *Store) warm(ctx context.Context, partition int) error {
	tenants, err := s.cluster.log.TenantsOf(ctx, partition)
	if err != nil {
		return err
	}
	for _, tenant := range tenants {
		head, err := s.log.Head(ctx, tenant)
		if err != nil {
			return err
		}
		for _, p := range s.setup.Load().serving(tenant) {
			if s.engine.Reach(p.Plugin, tenant)+shortWait >= head {
				continue
			}
			select {
			case s.cluster.warming <- struct{}{}:
			case <-ctx.Done():
				return ctx.Err()
			}
			_, err := s.engine.CatchUp(ctx, p.Plugin, tenant, time.Time{})
			if <-s.cluster.warming; err != nil {
				return err
			}
		}
	}
	return nil
}

// resumePartition takes up whatever the last owner left unembedded.
func (s *Store) resumePartition(ctx context.Context, partition int) error {
	if s.embedder == nil {
		return nil
	}
	tenants, err := s.cluster.log.TenantsOf(ctx, partition)
	for _, tenant := range tenants {
		s.embedder.Notify(tenant)
	}
	return err
}

// noteWarmth acts on what is warm now. The caller holds the cluster's mutex.
func (s *Store) noteWarmth(plan *group.Plan) {
	c := &s.cluster
	if s.closing.Err() != nil {
		return
	}
	inherits, coldInheritance, coldOwned := false, false, false
	for partition := range plan.Duties {
		warm := c.held[partition] != nil && c.held[partition].warm
		inherits = inherits || plan.Inherits(partition)
		coldInheritance = coldInheritance || plan.Inherits(partition) && !warm
		coldOwned = coldOwned || plan.Owns(partition) && !warm
	}
	if !coldOwned {
		c.ready.Store(true)
	}
	if inherits && !coldInheritance && c.asked != plan {
		c.asked = plan
		c.member.Rejoin()
	}
	if !s.options.InMemory {
		// A hint that is lost or stale only costs a rebuild, so a failure is let pass.
		record, _ := json.Marshal(warmRecord{warmFormat, s.log.ID(), c.warmPartitions()})
		_ = vfs.ReplaceCache(vfs.OS(), filepath.Join(s.options.Dir, warmFile), record)
	}
}

// warmPartitions needs the cluster's mutex.
func (c *clusterState) warmPartitions() []int {
	warm := slices.Clone(c.stored)
	for partition, h := range c.held {
		if h.warm {
			warm = append(warm, partition)
		}
	}
	slices.Sort(warm)
	return slices.Compact(warm)
}

func (s *Store) readWarm() []int {
	var record warmRecord
	data, err := vfs.ReadFile(vfs.OS(), filepath.Join(s.options.Dir, warmFile))
	if err != nil || json.Unmarshal(data, &record) != nil || record.Format != warmFormat || record.Log != s.log.ID() {
		return nil
	}
	return record.Partitions
}

// heldTenants returns the tenants that this daemon keeps warm, once it knows them.
func (s *Store) heldTenants(ctx context.Context) (tenants []string, err error) {
	if s.options.Cluster == nil {
		return s.log.Tenants(ctx)
	}
	plan := s.cluster.plan.Load()
	if plan == nil {
		return nil, fail(ErrUnavailable, "the daemon has not joined its group yet")
	}
	for partition := range plan.Duties {
		if plan.Holds(partition) {
			more, err := s.cluster.log.TenantsOf(ctx, partition)
			if err != nil {
				return nil, err
			}
			tenants = append(tenants, more...)
		}
	}
	return tenants, nil
}
