package cluster

import (
	"context"
	"encoding/json"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/group"
	"github.com/memrt/memrt/runtime/internal/setup"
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
func (c *Member) followPlans() {
	for {
		select {
		case <-c.planned:
		case <-c.Background.Closing.Done():
			return
		}
		plan := c.plan.Load()
		owned, held := c.carryOut(plan)
		c.Background.Logger.Info("the group shared out the partitions", "generation", plan.Generation,
			"daemons", len(plan.Addresses), "owned", owned, "standby", held-owned)
	}
}

func (c *Member) carryOut(plan *group.Plan) (owned, held int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for partition := range plan.Duties {
		h := c.held[partition]
		if !plan.Holds(partition) {
			if h != nil {
				h.release()
				delete(c.held, partition)
			}
			c.topic.Release(partition)
			c.stored = slices.DeleteFunc(c.stored, func(stored int) bool { return stored == partition })
			continue
		}
		if h == nil {
			ctx, release := context.WithCancel(c.Background.Closing)
			h = &holding{release: release, gained: make(chan struct{}, 1)}
			c.held[partition] = h
			_ = c.topic.Follow(partition) // Warming meets the same failure, and reports it.
			c.Background.Go(func() { c.hold(ctx, partition, h) })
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
	c.noteWarmth(plan)
	return owned, len(c.held)
}

// hold keeps a partition warm until ctx ends.
func (c *Member) hold(ctx context.Context, partition int, h *holding) {
	c.persist(ctx, partition, func() error { return c.warm(ctx, partition) })
	c.mu.Lock()
	h.warm = ctx.Err() == nil
	c.noteWarmth(c.plan.Load())
	c.mu.Unlock()
	for {
		select {
		case <-h.gained:
			c.persist(ctx, partition, func() error { return c.resumePartition(ctx, partition) })
		case <-ctx.Done():
			return
		}
	}
}

// persist tries some work on a partition until it succeeds or ctx ends.
func (c *Member) persist(ctx context.Context, partition int, work func() error) {
	for told := false; ; told = true {
		err := work()
		if err == nil || ctx.Err() != nil {
			return
		}
		if !told {
			c.Background.Logger.Warn("could not catch up on a partition, and trying again", "partition", partition, "error", err)
		}
		c.Background.Rest(background.RetryAfter)
	}
}

// warm catches up the projections of a partition for which a query would wait long.
func (c *Member) warm(ctx context.Context, partition int) error {
	tenants, err := c.topic.TenantsOf(ctx, partition)
	if err != nil {
		return err
	}
	for _, tenant := range tenants {
		head, err := c.Log.Head(ctx, tenant)
		if err != nil {
			return err
		}
		for _, p := range c.Setup.Current().Serving(tenant) {
			if c.Engine.Reach(p.Plugin, tenant)+setup.ShortWait >= head {
				continue
			}
			select {
			case c.warming <- struct{}{}:
			case <-ctx.Done():
				return ctx.Err()
			}
			_, err := c.Engine.CatchUp(ctx, p.Plugin, tenant, time.Time{})
			<-c.warming
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// resumePartition takes up whatever the last owner left unembedded.
func (c *Member) resumePartition(ctx context.Context, partition int) error {
	tenants, err := c.topic.TenantsOf(ctx, partition)
	for _, tenant := range tenants {
		c.Gained(tenant)
	}
	return err
}

// noteWarmth acts on what is warm now. The caller holds the cluster's mutex.
func (c *Member) noteWarmth(plan *group.Plan) {
	if c.Background.Closing.Err() != nil {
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
	if !c.Log.Directory.InMemory {
		// A hint that is lost or stale only costs a rebuild, so a failure is let pass.
		record, _ := json.Marshal(warmRecord{warmFormat, c.Log.ID(), c.warmPartitions()})
		_ = vfs.ReplaceCache(vfs.OS(), filepath.Join(c.Log.Directory.Path, warmFile), record)
	}
}

// warmPartitions needs the cluster's mutex.
func (c *Member) warmPartitions() []int {
	warm := slices.Clone(c.stored)
	for partition, h := range c.held {
		if h.warm {
			warm = append(warm, partition)
		}
	}
	slices.Sort(warm)
	return slices.Compact(warm)
}

func (c *Member) readWarm() []int {
	var record warmRecord
	data, err := vfs.ReadFile(vfs.OS(), filepath.Join(c.Log.Directory.Path, warmFile))
	if err != nil || json.Unmarshal(data, &record) != nil || record.Format != warmFormat || record.Log != c.Log.ID() {
		return nil
	}
	return record.Partitions
}

// Tenants returns the tenants that this daemon keeps warm, once it knows them.
func (c *Member) Tenants(ctx context.Context) (tenants []string, err error) {
	if c.member == nil {
		return c.Log.Tenants(ctx)
	}
	plan := c.plan.Load()
	if plan == nil {
		return nil, fault.Unavailable("the daemon has not joined its group yet")
	}
	for partition := range plan.Duties {
		if plan.Holds(partition) {
			more, err := c.topic.TenantsOf(ctx, partition)
			if err != nil {
				return nil, err
			}
			tenants = append(tenants, more...)
		}
	}
	return tenants, nil
}
