package server

import (
	"log/slog"
	"maps"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestSinkMetrics(t *testing.T) {
	sink := runtime.SinkOptions{Address: brokertest.StartFake(t).Create(t, 1, nil).Address(), Plugin: "absent", Table: "rows"}
	store := featuretest.Must(runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true, Sinks: []runtime.SinkOptions{sink}}))(t)
	defer store.Close()
	featuretest.Must(store.Append(t.Context(), "", event.Event{Type: "test.item", EntityID: "e", Payload: []byte("{}")}))(t)
	featuretest.Must(store.Sync(t.Context(), runtime.StatusRequest{}))(t)
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{&Server{store: store}})
	got := map[string]float64{}
	for _, family := range featuretest.Must(registry.Gather())(t) {
		name, ofSink := strings.CutPrefix(family.GetName(), "memrt_sink_")
		if metric := family.GetMetric()[0]; ofSink && metric.GetLabel()[0].GetValue() == sink.Address.Topic {
			got[name] = metric.GetGauge().GetValue() + metric.GetCounter().GetValue()
		}
	}
	if want := map[string]float64{"owned": 1, "up": 0, "lag_events": 1, "skipped_rows": 0, "records_total": 0}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAScrapeThatFailsTellsTheCauseToTheLogAlone(t *testing.T) {
	store := featuretest.Must(runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true}))(t)
	featuretest.Check(t, store.Close())
	var logged strings.Builder
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{&Server{store: store, config: Config{Logger: slog.New(slog.NewTextHandler(&logged, nil))}}})
	_, err := registry.Gather()
	if cause := runtime.ErrClosed.Error(); err == nil || strings.Contains(err.Error(), cause) || !strings.Contains(logged.String(), cause) {
		t.Errorf("the scraper is told %v, and the log %s", err, &logged)
	}
}
