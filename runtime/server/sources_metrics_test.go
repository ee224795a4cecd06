package server

import (
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

func TestSourceMetrics(t *testing.T) {
	topic := brokertest.StartFake(t).Create(t, 1, nil)
	if _, err := topic.Produce(t.Context(), 0, []broker.Record{{Value: []byte("a")}, {Value: []byte("b")}}); err != nil {
		t.Fatal(err)
	}
	store, err := runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true, Sources: []runtime.SourceOptions{{Address: topic.Address()}}})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if _, err := store.Sync(t.Context(), runtime.StatusRequest{}); err != nil {
		t.Fatal(err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{&Server{store: store}})
	families, err := registry.Gather()
	got := map[string]float64{}
	for _, family := range families {
		if strings.HasPrefix(family.GetName(), "memrt_source_") {
			got[family.GetName()] = family.GetMetric()[0].GetGauge().GetValue()
		}
	}
	if err != nil || len(got) != 6 || got["memrt_source_up"] != 1 || got["memrt_source_dead_letters"] != 2 ||
		got["memrt_source_lag_records"] != 0 || got["memrt_source_current_timestamp_seconds"] == 0 {
		t.Errorf("got %v and %v", got, err)
	}
}
