// Package brokertest gives tests a Kafka broker: a fake in the process, or the real one at MEMRT_TEST_KAFKA=HOST:PORT.
// Only tests may import it.
package brokertest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/kafka"
)

// Variable names the real broker.
const Variable = "MEMRT_TEST_KAFKA"

// Broker is one broker on loopback.
type Broker struct {
	Addr string         // HOST:PORT
	Fake *kfake.Cluster // nil for a real broker

	disposable bool // its topics end with it
}

// Start returns the real broker if there is one, and otherwise a fake that ends with the test.
func Start(t testing.TB) *Broker {
	if addr := os.Getenv(Variable); addr != "" {
		return &Broker{Addr: addr}
	}
	return StartFake(t)
}

// Real returns the real broker, or skips the test.
func Real(t testing.TB) *Broker {
	if os.Getenv(Variable) == "" {
		t.Skipf("needs a real broker: run make kafka and set %s", Variable)
	}
	return Start(t)
}

// StartFake starts a fake, whether or not there is a real broker.
func StartFake(t testing.TB, options ...kfake.Opt) *Broker {
	t.Helper()
	cluster, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(1), kfake.GroupMinSessionTimeout(time.Second)}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return &Broker{Addr: cluster.ListenAddrs()[0], Fake: cluster}
}

// Topic names a topic that does not exist yet, and is deleted when the test ends.
func (b *Broker) Topic(t testing.TB) kafka.Address {
	address := kafka.Address{Brokers: []string{b.Addr}, Topic: "test-" + strings.ToLower(rand.Text()[:12])}
	if b.Fake == nil && !b.disposable {
		t.Cleanup(func() { _ = Delete(address) }) // the test may never have made it
	}
	return address
}

// Create makes a topic, and returns a client of it once every partition has a leader.
func (b *Broker) Create(t testing.TB, partitions int, settings map[string]string) *broker.Client {
	t.Helper()
	client := Client(t, b.Topic(t))
	if err := client.Create(t.Context(), partitions, 1, settings); err != nil {
		t.Fatal(err)
	}
	// A write is routed by the client's cached metadata, which may predate the topic.
	Eventually(t, func() error {
		cached, err := client.API.Metadata(t.Context(), &kafkago.MetadataRequest{Topics: []string{client.Address().Topic}})
		if err == nil && (len(cached.Topics) != 1 || len(cached.Topics[0].Partitions) != partitions) {
			err = fmt.Errorf("the client knows only %+v", cached.Topics)
		}
		return err
	})
	for partition := range partitions {
		Eventually(t, func() error {
			_, err := client.End(t.Context(), partition)
			return err
		})
	}
	return client
}

// Client returns a client that is closed when the test ends.
func Client(t testing.TB, address kafka.Address) *broker.Client {
	t.Helper()
	client, err := broker.New(broker.Config{Address: address})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// Delete deletes a topic.
func Delete(address kafka.Address) error {
	client, err := broker.New(broker.Config{Address: address})
	if err != nil {
		return err
	}
	defer client.Close()
	response, err := client.API.DeleteTopics(context.Background(), &kafkago.DeleteTopicsRequest{Topics: []string{address.Topic}})
	if err != nil {
		return err
	}
	return response.Errors[address.Topic]
}

// ReadAll returns every record of a partition.
func ReadAll(t testing.TB, client *broker.Client, partition int) []broker.Record {
	t.Helper()
	next, err := client.Start(t.Context(), partition)
	var records []broker.Record
	for err == nil {
		var fetched broker.Fetched
		fetched, err = client.Fetch(t.Context(), partition, next, 0)
		records, next = append(records, fetched.Records...), fetched.Next
		if err == nil && next >= fetched.End {
			return records
		}
	}
	t.Fatal(err)
	return nil
}

// Eventually fails the test unless try succeeds within a minute and a half.
func Eventually(t testing.TB, try func() error) {
	t.Helper()
	deadline := time.Now().Add(90 * time.Second)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}
