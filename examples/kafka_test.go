package examples_test

import (
	"context"
	"crypto/rand"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/internal/registrytest"
)

// TestKafkaPageRuns follows the manual's page with a real broker, confluent-kafka and kcat.
func TestKafkaPageRuns(t *testing.T) {
	t.Parallel()
	broker, python := os.Getenv("MEMRT_TEST_KAFKA"), os.Getenv("MEMRT_TEST_PYTHON")
	if broker == "" || python == "" {
		t.Skip("set MEMRT_TEST_KAFKA to a real broker, and MEMRT_TEST_PYTHON to a Python that has e2e/requirements.txt")
	}
	registry := httptest.NewServer(new(registrytest.Registry))
	t.Cleanup(registry.Close)
	shop := "shop-" + rand.Text()
	t.Cleanup(func() {
		client := kafkago.Client{Addr: kafkago.TCP(broker)}
		_, err := client.DeleteTopics(context.WithoutCancel(t.Context()), &kafkago.DeleteTopicsRequest{Topics: []string{shop + ".public.orders", shop + ".spending"}})
		must(t, err)
	})
	here := strings.NewReplacer("localhost:9092", broker, "http://localhost:8081", registry.URL, "python3", python, "shop.", shop+".")
	term := newTerminal(t)
	for _, b := range readPage(t, "docs/kafka.md").blocks {
		b.text = here.Replace(b.text)
		for _, s := range b.steps() {
			t.Logf("$ %s\n%s", s.command, term.run(s.command, s.output...))
		}
	}
}
