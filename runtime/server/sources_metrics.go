package server

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/memrt/memrt/runtime"
)

// sourceCollector labels by a source's name, which only the operator chooses.
type sourceCollector struct {
	store *runtime.Store
}

// Describe says nothing, so that registering does not read the store.
func (sourceCollector) Describe(chan<- *prometheus.Desc) {}

func (c sourceCollector) Collect(out chan<- prometheus.Metric) {
	sources, err := c.store.Sources(context.Background())
	if err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
	}
	for _, s := range sources {
		gauge := func(name, help string, value float64) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, []string{"source"}, nil), prometheus.GaugeValue, value, s.Name)
		}
		up := 1.0
		if s.Status == runtime.Unavailable {
			up = 0
		}
		gauge("memrt_source_up", "Whether the last attempt to follow the source worked.", up)
		gauge("memrt_source_lag_records", "Offsets of the source that are yet to be read.", float64(s.Lag))
		gauge("memrt_source_dead_letters", "Records of the source that were refused or lost, and not dismissed.", float64(s.DeadLetters))
		gauge("memrt_source_current_timestamp_seconds", "A time before which every committed record has been dealt with, or 0.", float64(max(s.CurrentAt.Unix(), 0)))
	}
}
