package cluster

import "time"

const minTidyEvery = 50 * time.Millisecond

// tidy deletes what the daemon has of partitions that the group has given to others, once they go unused.
func (c *Member) tidy() {
	for c.Background.Closing.Err() == nil {
		c.Background.Rest(max(c.Engine.IdleAfter/4, minTidyEvery))
		for partition := range c.topic.Partitions() {
			dropped, err := c.topic.DropIfUnused(partition, c.Engine.IdleAfter, c.dropDerived)
			switch {
			case dropped:
				c.Background.Logger.Info("deleted the copy of a partition that other daemons hold", "partition", partition)
			case err != nil && c.Background.Closing.Err() == nil:
				c.Background.Logger.Warn("could not delete the copy of a partition that other daemons hold", "partition", partition, "error", err)
			}
		}
	}
}

func (c *Member) dropDerived(tenants []string) error {
	for _, tenant := range tenants {
		c.Dropped(tenant)
	}
	return c.Engine.DropTenants(c.Background.Closing, tenants)
}
