package runtime

import "context"

// ClusterOptions make a store one of several daemons on a Kafka log.
type ClusterOptions struct{}

// ClusterStatus says which daemon has which partitions.
type ClusterStatus struct{}

type clusterState struct{}

func (s *Store) startCluster(context.Context) error { return nil }

// owns reports whether this daemon does a tenant's background work.
func (s *Store) owns(string) bool { return true }

// clusterStatus returns nil for a store that runs alone.
func (s *Store) clusterStatus(context.Context) (*ClusterStatus, error) { return nil, nil }
