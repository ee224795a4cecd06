package status

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/storage"
)

// Metrics are the store's counters since it was opened. Reading them wakes nothing.
type Metrics struct {
	Appended, Duplicates uint64
	// Tenants counts, for a log in Kafka, those of the mirrored partitions.
	Tenants int
	// Users counts those of all these tenants that have memories.
	Users int
	// Log is nil for a local log.
	Log *storage.LogStatus
	// Plugins sums each plugin's projections that are in memory.
	Plugins []PluginMetrics
}

// PluginMetrics sums one plugin's projections that are in memory.
type PluginMetrics struct {
	Plugin                              string
	Resident, Halted, Drift             int
	Lag, DeadLetters, MemoryBytes, Fuel uint64
}

// Metrics returns the store's counters.
func (s *Service) Metrics(ctx context.Context) (Metrics, error) {
	census, err := s.Log.CountMirrored(ctx)
	if err != nil {
		return Metrics{}, err
	}
	metrics := Metrics{Tenants: len(census.UsersOf), Users: census.Users, Log: s.Log.Status()}
	metrics.Appended, metrics.Duplicates = s.Ingest.Counts()
	glances, err := s.Engine.Glances(ctx)
	if err != nil {
		return Metrics{}, err
	}
	drift := s.Engine.CountDrift(ctx)
	for _, p := range s.Setup.Current().Sorted() {
		m := PluginMetrics{Plugin: p.Name(), Drift: drift[p.Plugin]}
		for _, g := range glances {
			if g.Plugin != p.Plugin || !g.Loaded {
				continue
			}
			m.Resident++
			m.Lag, m.DeadLetters, m.MemoryBytes, m.Fuel = m.Lag+g.Lag, m.DeadLetters+g.DeadLetters, m.MemoryBytes+g.MemoryBytes, m.Fuel+g.Fuel
			if g.Halted {
				m.Halted++
			}
		}
		metrics.Plugins = append(metrics.Plugins, m)
	}
	return metrics, nil
}
