package server

import "github.com/prometheus/client_golang/prometheus"

// clusterCollector tells of the daemon's place in its group. Each daemon reports
// its own partitions, so the sum over a healthy group is the topic's count.
type clusterCollector struct {
	*Server
}

// Describe says nothing, so that registering does not read the store.
func (clusterCollector) Describe(chan<- *prometheus.Desc) {}

func (c clusterCollector) Collect(out chan<- prometheus.Metric) {
	status := c.store.Cluster()
	if status == nil {
		return
	}
	emit := func(name, help string, kind prometheus.ValueType, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), kind, value)
	}
	gauge := func(name, help string, value int) { emit(name, help, prometheus.GaugeValue, float64(value)) }
	var ready, joined, owned, standby int
	if c.store.Ready() == nil {
		ready = 1
	}
	if status.Reason == "" {
		joined = 1
	}
	for _, d := range status.Daemons {
		if d.Self {
			owned, standby = len(d.Owns), len(d.Standby)
		}
	}
	gauge("memrt_ready", "1 if the daemon should be sent requests.", ready)
	gauge("memrt_group_joined", "1 if the daemon is in touch with its group.", joined)
	gauge("memrt_group_daemons", "Daemons in the group.", len(status.Daemons))
	gauge("memrt_group_generation", "The group's generation, which rises with each rebalance.", status.Generation)
	gauge("memrt_partitions_owned", "Partitions that the daemon owns.", owned)
	gauge("memrt_partitions_standby", "Partitions that the daemon stands by for.", standby)
	gauge("memrt_partitions_warming", "Of both, those on which it is still catching up.", len(status.Warming))
	emit("memrt_forwarded_total", "Requests that another daemon answered.", prometheus.CounterValue, float64(c.peers.answered.Load()))
	emit("memrt_forward_misses_total", "Times that another daemon should have answered, and did not.", prometheus.CounterValue, float64(c.peers.missed.Load()))
}
