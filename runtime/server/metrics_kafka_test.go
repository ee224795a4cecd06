package server_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/server"
)

func TestMetricsOfALogInKafka(t *testing.T) {
	b := brokertest.Start(t)
	proxy := b.Proxy(t)
	store, err := runtime.Open(t.Context(), runtime.Options{
		InMemory: true, Lazy: true, Kafka: &runtime.KafkaOptions{Address: proxy.Route(b.Topic(t)), Partitions: 1},
	})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	url := "http://" + serve(t, store, server.Config{Listen: "127.0.0.1:0"}).Address() + "/metrics"
	shows := func(lines ...string) {
		t.Helper()
		brokertest.Eventually(t, func() error {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
			check(t, err)
			response, err := http.DefaultClient.Do(request)
			check(t, err)
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			for _, line := range lines {
				if !strings.Contains(string(body), "\n"+line+"\n") {
					return errors.New(line + " is not in\n" + string(body))
				}
			}
			return err
		})
	}
	_, err = store.Append(t.Context(), "", event.Event{Type: "a", EntityID: "e"}, event.Event{Type: "b", EntityID: "e"})
	check(t, err)
	shows("memrt_tenants 1", `memrt_log_partition_up{partition="0"} 1`,
		`memrt_log_partition_end_offset{partition="0"} 3`, `memrt_log_partition_lag_records{partition="0"} 0`)
	proxy.SetDown(true)
	shows("memrt_tenants 1", `memrt_log_partition_up{partition="0"} 0`)
}
