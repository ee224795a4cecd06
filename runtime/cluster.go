package runtime

import "context"

// ClusterOptions make a store one of several daemons on a Kafka log.
type ClusterOptions struct{}

// ClusterStatus says which daemon has which partitions.
type ClusterStatus struct{}

type clusterState struct {
	refresh refreshState
}

// heldTenants returns the tenants that this daemon keeps warm.
func (s *Store) heldTenants(ctx context.Context) ([]string, error) { return s.log.Tenants(ctx) }

func (s *Store) startCluster(context.Context) error {
	if s.options.Kafka != nil {
		s.background.Go(s.followSetup)
	}
	return nil
}

// owns reports whether this daemon does a tenant's background work.
func (s *Store) owns(string) bool { return true }

// clusterStatus returns nil for a store that runs alone.
func (s *Store) clusterStatus(context.Context) (*ClusterStatus, error) { return nil, nil }
