package status

import (
	"context"
	"slices"

	"github.com/memrt/memrt/runtime/internal/projection"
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
	// Plugins sums each plugin's projections.
	Plugins []PluginMetrics
}

// PluginMetrics sums one plugin's projections that are in memory. Halted, Drift and DeadLetters
// also count those that have left it since the store was opened.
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
	// Another daemon may have mended what this one no longer folds.
	troubles := slices.DeleteFunc(s.Engine.Troubles(ctx), func(t projection.Trouble) bool { return !t.Resident && !s.Background.Owns(t.Tenant) })
	for _, p := range s.Setup.Current().Sorted() {
		m := PluginMetrics{Plugin: p.Name()}
		for _, g := range glances {
			if g.Plugin != p.Plugin || !g.Loaded {
				continue
			}
			m.Resident++
			m.Lag, m.MemoryBytes, m.Fuel = m.Lag+g.Lag, m.MemoryBytes+g.MemoryBytes, m.Fuel+g.Fuel
		}
		for _, t := range troubles {
			if t.Plugin != p.Plugin || !p.Release.Serves(t.Tenant) {
				continue
			}
			m.DeadLetters, m.Drift = m.DeadLetters+t.DeadLetters, m.Drift+t.Drift
			if t.Halted {
				m.Halted++
			}
		}
		metrics.Plugins = append(metrics.Plugins, m)
	}
	return metrics, nil
}
