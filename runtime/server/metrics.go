package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/memrt/memrt/runtime"
)

const scrapeTimeout = 10 * time.Second

// requestMetrics counts the calls of operations. Here and in the other metrics, the
// labels are routes, statuses and installed plugins, and never what a writer chooses.
type requestMetrics struct {
	counts    *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

func newRequestMetrics() requestMetrics {
	return requestMetrics{
		counts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "memrt_http_requests_total", Help: "Requests answered, by route and status.",
		}, []string{"route", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "memrt_http_request_duration_seconds", Help: "Time to answer a request, waits included.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
		}, []string{"route"}),
	}
}

func (m requestMetrics) observe(route string, status int, took time.Duration) {
	m.counts.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route).Observe(took.Seconds())
}

func (r *router) metricsHandler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(r.requestMetrics.counts, r.requestMetrics.durations,
		storeCollector{r.store}, sourceCollector{r.store}, clusterCollector{r.Server},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type storeCollector struct {
	store *runtime.Store
}

// Describe says nothing, so that registering does not read the store.
func (storeCollector) Describe(chan<- *prometheus.Desc) {}

func (c storeCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	metrics, err := c.store.Metrics(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
		return
	}
	total := func(name, help string, kind prometheus.ValueType, value uint64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), kind, float64(value))
	}
	total("memrt_events_appended_total", "Events stored since the store was opened.", prometheus.CounterValue, metrics.Appended)
	total("memrt_events_duplicate_total", "Events that were stored already.", prometheus.CounterValue, metrics.Duplicates)
	total("memrt_tenants", "Tenants in the store.", prometheus.GaugeValue, uint64(metrics.Tenants))
	total("memrt_erasures_unfinished", "Tenants that an unfinished erasure holds up.", prometheus.GaugeValue, uint64(len(c.store.UnfinishedErasures())))

	if metrics.Log != nil {
		total("memrt_log_warnings", "Faults in the settings of the log's topic.", prometheus.GaugeValue, uint64(len(metrics.Log.Warnings)))
		collectPartitions(out, metrics.Log.Mirrored)
	}
	for _, p := range metrics.Plugins {
		gauge := func(name, help string, value uint64) {
			desc := prometheus.NewDesc(name, help, []string{"plugin"}, nil)
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), p.Plugin)
		}
		gauge("memrt_projections_resident", "Projections in memory.", uint64(p.Resident))
		gauge("memrt_projections_halted", "Projections in memory that have halted.", uint64(p.Halted))
		gauge("memrt_projection_lag_events", "Events that projections in memory have yet to fold.", p.Lag)
		gauge("memrt_projection_dead_letters", "Dead letters of projections in memory.", p.DeadLetters)
		gauge("memrt_projection_memory_bytes", "Memory of projections in memory.", p.MemoryBytes)
		gauge("memrt_projection_fuel", "Fuel spent by projections in memory.", p.Fuel)
	}
}

func collectPartitions(out chan<- prometheus.Metric, partitions []runtime.PartitionStatus) {
	for _, p := range partitions {
		send := func(name, help string, kind prometheus.ValueType, value int64) {
			desc := prometheus.NewDesc(name, help, []string{"partition"}, nil)
			out <- prometheus.MustNewConstMetric(desc, kind, float64(value), strconv.Itoa(p.Partition))
		}
		var up int64
		if p.Reason == "" {
			up = 1
		}
		send("memrt_log_partition_up", "Whether the partition can be read. If not, its tenants' answers are stale.", prometheus.GaugeValue, up)
		send("memrt_log_partition_lag_records", "Records of the partition that are yet to be mirrored.", prometheus.GaugeValue, p.Lag)
		send("memrt_log_partition_end_offset", "The Kafka offset at which the partition was last seen to end.", prometheus.GaugeValue, p.End)
		send("memrt_log_erasures_pending", "Erasures whose records the broker may still have.", prometheus.GaugeValue, int64(p.Erasures))
		send("memrt_log_foreign_records_total", "Records of other producers that were ignored.", prometheus.CounterValue, p.Foreign)
	}
}
