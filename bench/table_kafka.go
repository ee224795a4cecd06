package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const (
	orderPartitions = 4
	totalsRounds    = 3
)

func benchKafkaTotals(k *kafkaRun) {
	orders, want := k.orders(), map[string]order{}
	for _, o := range orders {
		want[o.customer] = want[o.customer].plus(o.order)
	}
	topic := k.produceOrders(orders, orderPartitions)
	streams := k.startStreams(topic, len(orders))
	defer finally(streams.stop)
	streamsTurn := func(_ int, seconds *measure.Samples) {
		application := k.newTopic()
		k.topics = append(k.topics, application+"-totals-changelog")
		must(fmt.Fprintln(streams.input, application))
		var answer struct {
			Seconds float64
			Totals  map[string]order
		}
		streams.answer(&answer)
		require(maps.Equal(answer.Totals, want), "Kafka Streams has the wrong totals")
		*seconds = append(*seconds, answer.Seconds)
	}
	streamsTurn(0, new(measure.Samples)) // The JVM compiles its code meanwhile.

	seconds := measure.Interleave(totalsRounds, func(_ int, seconds *measure.Samples) { k.foldTotals(topic, want, seconds) }, streamsTurn)
	k.report(measure.Row{
		Work: "Totals by key over a topic", Figure: k.corpusRate(seconds[0]), Unit: measure.PerSecond("records"),
		Peer: "Kafka Streams, with RocksDB and exactly-once", PeerFigure: k.corpusRate(seconds[1]), Target: measure.AtLeast(1),
		Check: fmt.Sprintf("both have the right totals for all %d keys", len(want)),
	})
}

func (k *kafkaRun) produceOrders(orders []placed, partitions int) (topic string) {
	messages := make([]kafkago.Message, len(orders))
	for i, o := range orders {
		messages[i] = kafkago.Message{Key: []byte(o.customer), Value: must(json.Marshal(o.order))}
	}
	return k.produceByKey(messages, partitions)
}

// produceByKey dates the messages a millisecond apart, so that the partitions take turns.
func (k *kafkaRun) produceByKey(messages []kafkago.Message, partitions int) (topic string) {
	topic = k.newTopic()
	created := must(k.client.CreateTopics(k.ctx, &kafkago.CreateTopicsRequest{
		Topics: []kafkago.TopicConfig{{Topic: topic, NumPartitions: partitions, ReplicationFactor: 1}},
	}))
	require(created.Errors[topic] == nil, "create the topic of orders: %w", created.Errors[topic])
	writer := &kafkago.Writer{
		Addr: k.client.Addr, Topic: topic, Balancer: kafkago.Murmur2Balancer{}, RequiredAcks: kafkago.RequireAll,
		BatchSize: batchEvents, BatchTimeout: 10 * time.Millisecond,
	}
	defer finally(writer.Close)
	now := time.Now()
	for i := range messages {
		messages[i].Time = now.Add(time.Duration(i-len(messages)) * time.Millisecond)
	}
	for batch := range slices.Chunk(messages, 100*batchEvents) {
		check(writer.WriteMessages(k.ctx, batch...))
	}
	return topic
}

// foldTotals times a store from its opening until it has admitted and folded the topic.
func (k *kafkaRun) foldTotals(topic string, want map[string]order, seconds *measure.Samples) {
	options := k.options("kafka-totals")
	defer finally(removing(options.Dir))
	k.installPlugin("examples/totals", options)
	options.Sources = must(runtime.ParseSources(fmt.Sprintf("kafka://%s/%s?type=order.placed", k.client.Addr, topic)))
	start := time.Now()
	s := open(k.ctx, options)
	defer finally(s.Close)
	s.catchUp()
	*seconds = append(*seconds, time.Since(start).Seconds())
	for customer, total := range want {
		got := s.total(customer, runtime.AsOf{})
		require(got == total, "%s has %+v, want %+v", customer, got, total)
	}
}

// startStreams runs peers/Totals.java, which gives the protocol.
func (k *kafkaRun) startStreams(topic string, records int) *peer {
	peers, libraries := filepath.Join("bench", "peers"), k.path("java")
	output(exec.CommandContext(k.ctx, "mvn", "-B", "-q", "-f", filepath.Join(peers, "pom.xml"), "dependency:copy-dependencies", "-DoutputDirectory="+libraries))
	return startProcess(exec.CommandContext(k.ctx, "java", "-Xmx2g", "-XX:+UseParallelGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
		"-cp", filepath.Join(libraries, "*"), filepath.Join(peers, "Totals.java"),
		k.client.Addr.String(), topic, fmt.Sprint(records), fmt.Sprint(cores()), k.path("streams")))
}
