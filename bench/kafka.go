package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/kafka"
)

const brokerVariable = "MEMRT_TEST_KAFKA"

// kafkaRun is a run with a broker, and the topics that it has named there.
type kafkaRun struct {
	*run
	client *kafkago.Client
	topics []string
}

// onKafka makes no rows without a broker.
func onKafka(bench func(*kafkaRun)) func(*run) {
	return func(r *run) {
		addr := os.Getenv(brokerVariable)
		if addr == "" {
			log.Printf("  skipped: run `make kafka` and set %s", brokerVariable)
			return
		}
		k := &kafkaRun{run: r, client: &kafkago.Client{Addr: kafkago.TCP(addr), Timeout: time.Minute}}
		defer finally(k.deleteTopics)
		bench(k)
	}
}

func (k *kafkaRun) deleteTopics() error {
	_, err := k.client.DeleteTopics(context.WithoutCancel(k.ctx), &kafkago.DeleteTopicsRequest{Topics: k.topics})
	return err
}

func (k *kafkaRun) newTopic() string {
	k.topics = append(k.topics, "bench-"+rand.Text())
	return k.topics[len(k.topics)-1]
}

// lazy is a store that folds nothing unasked. With no topic, its log is local.
func (k *kafkaRun) lazy(name, topic string) runtime.Options {
	options := k.options(name)
	options.Lazy = true
	if topic != "" {
		options.Kafka = &runtime.KafkaOptions{Address: kafka.Address{Brokers: []string{k.client.Addr.String()}, Topic: topic}, Partitions: 1}
	}
	return options
}

func benchKafkaAppend(k *kafkaRun) {
	bare := k.newTopic()
	created := must(k.client.CreateTopics(k.ctx, &kafkago.CreateTopicsRequest{Topics: []kafkago.TopicConfig{{
		Topic: bare, NumPartitions: 1, ReplicationFactor: 1,
		ConfigEntries: []kafkago.ConfigEntry{{ConfigName: "max.message.bytes", ConfigValue: fmt.Sprint(2 * event.MaxBatchBytes)}},
	}}}))
	require(created.Errors[bare] == nil, "create the peer's topic: %w", created.Errors[bare])
	s := open(k.ctx, k.lazy("kafka-append", k.newTopic()))
	defer finally(s.Close)

	all := k.wholeRounds()
	seconds := measure.Interleave(appendRounds, k.produceTurn(bare, all, true), k.produceTurn(bare, all, false), func(round int, seconds *measure.Samples) {
		seconds.Time(func() { s.appendAll(measure.Share(all, round, appendRounds)) })
	})
	for i, peer := range []string{"given the same events", "given them encoded"} {
		k.report(measure.Row{
			Work: fmt.Sprintf("Appending to Kafka, %d events a batch", batchEvents), Figure: roundRate(all, seconds[2]), Unit: measure.PerSecond("events"),
			Peer: "A bare kafka-go producer, " + peer, PeerFigure: roundRate(all, seconds[i]), Target: measure.AtLeast(0.7),
		})
	}
}

// produceTurn is a bare producer, which waits for each batch's acknowledgement with
// acks=all. encoding/json is most of its work, so it is timed with and without that.
func (k *kafkaRun) produceTurn(topic string, all []event.Event, timeEncoding bool) measure.Turn {
	return func(round int, seconds *measure.Samples) {
		share := measure.Share(all, round, appendRounds)
		records := make([]kafkago.Record, len(share))
		encode := sync.OnceFunc(func() {
			for i := range share {
				value := must(json.Marshal(&share[i]))
				records[i] = kafkago.Record{Key: kafkago.NewBytes([]byte(share[i].EntityID)), Value: kafkago.NewBytes(value)}
			}
		})
		if !timeEncoding {
			encode()
		}
		seconds.Time(func() {
			encode()
			for batch := range slices.Chunk(records, batchEvents) {
				produced := must(k.client.Produce(k.ctx, &kafkago.ProduceRequest{
					Topic: topic, RequiredAcks: kafkago.RequireAll, Records: kafkago.NewRecordReader(batch...),
				}))
				check(produced.Error)
			}
		})
	}
}

// benchKafkaRebuild times Open and a rebuild, from local segments and from a topic with an empty data directory.
func benchKafkaRebuild(k *kafkaRun) {
	local, topic := k.lazy("kafka-peer", ""), k.newTopic()
	for _, options := range []runtime.Options{local, k.lazy("kafka-writer", topic)} {
		withStore(k.ctx, options, func(s store) {
			s.rebuildBM25(0) // This compiles it.
			s.appendAll(k.corpus.Events)
		})
	}
	seconds := measure.Interleave(rebuildRounds, func(_ int, seconds *measure.Samples) {
		k.openAndRebuild(local, seconds)
	}, func(round int, seconds *measure.Samples) {
		k.openAndRebuild(k.lazy(fmt.Sprint("kafka-cold-", round), topic), seconds)
	})
	k.report(measure.Row{
		Work: "Rebuilding bm25 from Kafka, with an empty cache", Figure: k.corpusRate(seconds[1]), Unit: measure.PerSecond("events"),
		Peer: "The same from local segments", PeerFigure: k.corpusRate(seconds[0]), Target: measure.AtLeast(0.7),
	})
}

func (k *kafkaRun) openAndRebuild(options runtime.Options, seconds *measure.Samples) {
	start := time.Now()
	s := open(k.ctx, options)
	defer finally(s.Close)
	s.rebuildBM25(len(k.corpus.Events))
	*seconds = append(*seconds, time.Since(start).Seconds())
}
