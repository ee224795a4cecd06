package server

import (
	"context"
	"errors"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

func TestKafkaMetricsTellOfTheGroup(t *testing.T) {
	store, err := runtime.Open(t.Context(), runtime.Options{
		InMemory: true, Kafka: &runtime.KafkaOptions{Address: brokertest.Start(t).Topic(t), Partitions: 3}, Cluster: &runtime.ClusterOptions{},
	})
	if err != nil {
		t.Fatal(err)
	}
	s, err := Start(store, Config{})
	if err != nil {
		t.Fatal(errors.Join(err, store.Close()))
	}
	defer store.Close()
	defer s.Shutdown(context.Background()) //nolint:errcheck // It has no socket to remove.
	s.routes()
	brokertest.Eventually(t, store.Ready)

	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{s})
	families, err := registry.Gather()
	got := map[string]float64{}
	for _, family := range families {
		got[family.GetName()] = family.GetMetric()[0].GetGauge().GetValue()
	}
	if err != nil || got["memrt_ready"] != 1 || got["memrt_group_joined"] != 1 || got["memrt_partitions_owned"] != 3 {
		t.Errorf("got %v, %v", got, err)
	}
}
