package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/memrt/memrt/runtime"
)

const scrapeTimeout = 10 * time.Second

// errNoMetrics stands for a cause that may name a tenant, a user or a file.
var errNoMetrics = errors.New("the store cannot be read: the daemon's log says why")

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
	registry.MustRegister(r.requestMetrics.counts, r.requestMetrics.durations, collector{r.Server},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// collector reads the state of the store at each scrape.
type collector struct{ *Server }

// Describe says nothing, so that registering does not read the store.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	c.collectCluster(series{out: out})
	if err := errors.Join(c.collectStore(ctx, series{out: out}), c.collectSources(ctx, series{out: out}), c.collectSinks(ctx, series{out: out})); err != nil {
		c.config.Logger.Error("cannot read the metrics", "error", err)
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(errNoMetrics), errNoMetrics)
	}
}

// series sends metrics that have the same labels.
type series struct {
	out    chan<- prometheus.Metric
	labels prometheus.Labels
}

func (s series) with(label, value string) series {
	return series{s.out, prometheus.Labels{label: value}}
}

func (s series) gauge(name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, s.labels), prometheus.GaugeValue, value)
}

func (s series) counter(name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, s.labels), prometheus.CounterValue, value)
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (c collector) collectStore(ctx context.Context, all series) error {
	metrics, err := c.store.Metrics(ctx)
	if err != nil {
		return err
	}
	all.counter("memrt_events_appended_total", "Events stored since the store was opened.", float64(metrics.Appended))
	all.counter("memrt_events_duplicate_total", "Events that were stored already.", float64(metrics.Duplicates))
	all.gauge("memrt_tenants", "Tenants in the store.", float64(metrics.Tenants))
	all.gauge("memrt_users", "Users that have memories, in all tenants.", float64(metrics.Users))
	all.gauge("memrt_erasures_unfinished", "Tenants that an unfinished erasure holds up.", float64(len(c.store.UnfinishedErasures())))

	if metrics.Log != nil {
		all.gauge("memrt_log_warnings", "Faults in the settings of the log's topic.", float64(len(metrics.Log.Warnings)))
		for _, p := range metrics.Log.Mirrored {
			one := all.with("partition", strconv.Itoa(p.Partition))
			one.gauge("memrt_log_partition_up", "Whether the partition can be read. If not, its tenants' answers are stale.", oneIf(p.Reason == ""))
			one.gauge("memrt_log_partition_lag_records", "Records of the partition that are yet to be mirrored.", float64(p.Lag))
			one.gauge("memrt_log_partition_end_offset", "The Kafka offset at which the partition was last seen to end.", float64(p.End))
			one.gauge("memrt_log_erasures_pending", "Erasures whose records the broker may still have.", float64(p.Erasures))
			one.counter("memrt_log_foreign_records_total", "Records of other producers that were ignored.", float64(p.Foreign))
		}
	}
	for _, p := range metrics.Plugins {
		one := all.with("plugin", p.Plugin)
		one.gauge("memrt_projections_resident", "Projections in memory.", float64(p.Resident))
		one.gauge("memrt_projections_halted", "Projections that have halted.", float64(p.Halted))
		one.gauge("memrt_projection_lag_events", "Events that projections in memory have yet to fold.", float64(p.Lag))
		one.gauge("memrt_projection_dead_letters", "Dead letters of projections, less those dismissed.", float64(p.DeadLetters))
		one.gauge("memrt_projection_drift", "Declared types and fields that writers have moved from, less those dismissed.", float64(p.Drift))
		one.gauge("memrt_projection_memory_bytes", "Memory of projections in memory.", float64(p.MemoryBytes))
		one.gauge("memrt_projection_fuel", "Fuel spent by projections in memory.", float64(p.Fuel))
	}
	return nil
}

// collectSources labels by a source's name, which only the operator chooses.
func (c collector) collectSources(ctx context.Context, all series) error {
	sources, err := c.store.Sources(ctx)
	for _, s := range sources {
		one := all.with("source", s.Name)
		one.gauge("memrt_source_up", "Whether the last attempt to follow the source worked.", oneIf(s.Status != runtime.Unavailable))
		one.gauge("memrt_source_lag_records", "Offsets of the source that are yet to be read.", float64(s.Lag))
		one.gauge("memrt_source_held_back_records", "Offsets of the source that an open transaction keeps from being read.", float64(s.HeldBack))
		one.gauge("memrt_source_behind", "Whether answers may lack records of the source, other than its dead letters.", oneIf(s.Behind))
		one.gauge("memrt_source_dead_letters", "Records of the source that were refused or lost, and not dismissed.", float64(s.DeadLetters))
		one.gauge("memrt_source_current_timestamp_seconds", "A time before which every committed record has been dealt with, or 0.", float64(max(s.CurrentAt.Unix(), 0)))
	}
	return err
}

// collectSinks leaves a sink to the daemon that owns its tenant.
func (c collector) collectSinks(ctx context.Context, all series) error {
	list, err := c.store.Sinks(ctx)
	for _, s := range list.Sinks {
		one := all.with("sink", s.Topic)
		one.gauge("memrt_sink_owned", "Whether this daemon is the one that publishes the sink.", oneIf(!s.Standby))
		one.counter("memrt_sink_records_total", "Records that this daemon has published.", float64(s.Records))
		if !s.Standby {
			one.gauge("memrt_sink_up", "Whether the sink can publish.", oneIf(s.Status != runtime.Unavailable))
			one.gauge("memrt_sink_lag_events", "Events of the tenant that the sink's topic is not known to cover.", float64(s.Lag))
			one.gauge("memrt_sink_skipped_rows", "Rows that are too large for the topic, or break their schema.", float64(s.SkippedRows))
		}
	}
	return err
}

// collectCluster tells of the daemon's place in its group. Each daemon reports
// its own partitions, so the sum over a healthy group is the topic's count.
func (c collector) collectCluster(all series) {
	status := c.store.Cluster()
	if status == nil {
		return
	}
	var self runtime.Daemon
	if i := slices.IndexFunc(status.Daemons, func(d runtime.Daemon) bool { return d.Self }); i >= 0 {
		self = status.Daemons[i]
	}
	all.gauge("memrt_ready", "1 if the daemon should be sent requests.", oneIf(c.store.Ready() == nil))
	all.gauge("memrt_group_joined", "1 if the daemon is in touch with its group.", oneIf(status.Reason == ""))
	all.gauge("memrt_group_daemons", "Daemons in the group.", float64(len(status.Daemons)))
	all.gauge("memrt_group_generation", "The group's generation, which rises with each rebalance.", float64(status.Generation))
	all.gauge("memrt_partitions_owned", "Partitions that the daemon owns.", float64(len(self.Owns)))
	all.gauge("memrt_partitions_standby", "Partitions that the daemon stands by for.", float64(len(self.Standby)))
	all.gauge("memrt_partitions_warming", "Of both, those on which it is still catching up.", float64(len(status.Warming)))
	all.counter("memrt_forwarded_total", "Requests that another daemon answered.", float64(c.peers.answered.Load()))
	all.counter("memrt_forward_misses_total", "Times that another daemon should have answered, and did not.", float64(c.peers.missed.Load()))
}
