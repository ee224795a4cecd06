package runtime

import (
	"context"
)

// Metrics are the store's counters since it was opened. Reading them wakes nothing.
type Metrics struct {
	Appended, Duplicates uint64
	// Tenants counts, for a log in Kafka, those of the mirrored partitions.
	Tenants int
	// Log is nil for a local log.
	Log *LogStatus
	// Plugins sums each plugin's projections that are in memory.
	Plugins []PluginMetrics
}

// PluginMetrics sums one plugin's projections that are in memory.
type PluginMetrics struct {
	Plugin                              string
	Resident, Halted                    int
	Lag, DeadLetters, MemoryBytes, Fuel uint64
}

// Metrics returns the store's counters.
func (s *Store) Metrics(ctx context.Context) (Metrics, error) {
	metrics := Metrics{Appended: s.appended.Load(), Duplicates: s.duplicates.Load()}
	if err := s.measureLog(ctx, &metrics); err != nil {
		return Metrics{}, err
	}
	glances, err := s.engine.Glances(ctx)
	if err != nil {
		return Metrics{}, err
	}
	for _, p := range s.setup.Load().sorted() {
		m := PluginMetrics{Plugin: p.Name()}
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

// measureLog does not ask a log in Kafka for its tenants, which would have it mirror every partition.
func (s *Store) measureLog(ctx context.Context, metrics *Metrics) error {
	if metrics.Log = s.logStatus(); metrics.Log != nil {
		for _, p := range metrics.Log.Mirrored {
			metrics.Tenants += p.Tenants
		}
		return nil
	}
	tenants, err := s.log.Tenants(ctx)
	metrics.Tenants = len(tenants)
	return err
}
