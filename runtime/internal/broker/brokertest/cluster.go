package brokertest

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/runtime/kafka"
)

// ClusterVariable asks for the tests that start three real brokers.
const ClusterVariable = "MEMRT_TEST_BROKERS"

// A Cluster is three real brokers, each of which is also a controller. Broker i has the id i.
type Cluster []*Own

// StartCluster starts one that ends with the test, or skips the test.
func StartCluster(t testing.TB) Cluster {
	t.Helper()
	if os.Getenv(ClusterVariable) == "" {
		t.Skip("needs three real brokers: run make failover")
	}
	c := Cluster{newOwn(t), newOwn(t), newOwn(t)}
	var voters []string
	for id, node := range c {
		voters = append(voters, fmt.Sprintf("%d@%s", id, node.controller))
	}
	var starting sync.WaitGroup
	errs := make([]error, len(c))
	for id, node := range c {
		node.heap = "256m"
		node.configure(fmt.Sprintf(`node.id=%d
controller.quorum.voters=%s
offsets.topic.replication.factor=3
broker.session.timeout.ms=6000
broker.heartbeat.interval.ms=1000
auto.leader.rebalance.enable=false
`, id, strings.Join(voters, ",")))
		// None serves until a majority is up.
		starting.Go(func() { errs[id] = node.script("start") })
	}
	// Nor does one stop cleanly without a majority.
	t.Cleanup(func() {
		for _, node := range c {
			node.Kill()
		}
	})
	starting.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	return c
}

// Topic names a topic, through all the brokers.
func (c Cluster) Topic(name string) kafka.Address {
	address := kafka.Address{Topic: name}
	for _, node := range c {
		address.Brokers = append(address.Brokers, node.Addr)
	}
	return address
}

// Leader waits until all three replicas of a topic's first partition are in sync, and returns its leader.
func (c Cluster) Leader(t testing.TB, topic string) (leader *Own) {
	t.Helper()
	Eventually(t, func() error {
		// A new client has no cache to go by.
		transport := new(kafkago.Transport)
		defer transport.CloseIdleConnections()
		client := kafkago.Client{Addr: kafkago.TCP(c.Topic(topic).Brokers...), Transport: transport}
		found, err := client.Metadata(t.Context(), &kafkago.MetadataRequest{Topics: []string{topic}})
		if err != nil {
			return err
		}
		partitions := found.Topics[0].Partitions
		if len(found.Brokers) != len(c) || len(partitions) == 0 || len(partitions[0].Isr) != len(c) {
			return fmt.Errorf("the topic is %+v", found.Topics[0])
		}
		leader = c[partitions[0].Leader.ID]
		return nil
	})
	return leader
}
