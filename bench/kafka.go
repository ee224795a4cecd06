package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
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
func onKafka(bench func(context.Context, *kafkaRun) ([]measure.Row, error)) func(context.Context, *run) ([]measure.Row, error) {
	return func(ctx context.Context, r *run) ([]measure.Row, error) {
		addr := os.Getenv(brokerVariable)
		if addr == "" {
			log.Printf("  skipped: run `make kafka` and set %s", brokerVariable)
			return nil, nil
		}
		k := &kafkaRun{run: r, client: &kafkago.Client{Addr: kafkago.TCP(addr), Timeout: time.Minute}}
		rows, err := bench(ctx, k)
		_, errDelete := k.client.DeleteTopics(context.WithoutCancel(ctx), &kafkago.DeleteTopicsRequest{Topics: k.topics})
		return rows, errors.Join(err, errDelete)
	}
}

func (k *kafkaRun) newTopic() string {
	k.topics = append(k.topics, "bench-"+rand.Text())
	return k.topics[len(k.topics)-1]
}

// lazy is a store that folds nothing unasked. With no topic, its log is local.
func (k *kafkaRun) lazy(name, topic string) runtime.Options {
	options := k.options(name)
	if options.Lazy = true; topic != "" {
		options.Kafka = &runtime.KafkaOptions{Address: kafka.Address{Brokers: []string{k.client.Addr.String()}, Topic: topic}, Partitions: 1}
	}
	return options
}

func benchKafkaAppend(ctx context.Context, k *kafkaRun) ([]measure.Row, error) {
	bare := k.newTopic()
	created, err := k.client.CreateTopics(ctx, &kafkago.CreateTopicsRequest{Topics: []kafkago.TopicConfig{{
		Topic: bare, NumPartitions: 1, ReplicationFactor: 1,
		ConfigEntries: []kafkago.ConfigEntry{{ConfigName: "max.message.bytes", ConfigValue: fmt.Sprint(2 * event.MaxBatchBytes)}},
	}}})
	if err == nil {
		err = created.Errors[bare]
	}
	if err != nil {
		return nil, fmt.Errorf("create the peer's topic: %w", err)
	}
	all := k.corpus.Events[:len(k.corpus.Events)/appendRounds*appendRounds]
	var seconds []measure.Samples
	err = withStore(ctx, k.lazy("kafka-append", k.newTopic()), func(store *runtime.Store) (err error) {
		seconds, err = measure.Interleave(appendRounds, k.produceTurn(ctx, bare, all, true), k.produceTurn(ctx, bare, all, false), func(round int, seconds *measure.Samples) error {
			return seconds.Time(func() error { return appendBatches(ctx, store, measure.Share(all, round, appendRounds)) })
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	count := float64(len(all) / appendRounds)
	var rows []measure.Row
	for i, peer := range []string{"given the same events", "given them encoded"} {
		rows = append(rows, measure.Row{
			Work: fmt.Sprintf("Appending to Kafka, %d events a batch", batchEvents), Figure: count / seconds[2].Median(), Unit: measure.PerSecond("events"),
			Peer: "A bare kafka-go producer, " + peer, PeerFigure: count / seconds[i].Median(), Target: measure.AtLeast(0.7),
		})
	}
	return rows, nil
}

// produceTurn is a bare producer, which waits for each batch's acknowledgement with
// acks=all. encoding/json is most of its work, so it is timed with and without that.
func (k *kafkaRun) produceTurn(ctx context.Context, topic string, all []event.Event, timeEncoding bool) measure.Turn {
	return func(round int, seconds *measure.Samples) error {
		share := measure.Share(all, round, appendRounds)
		records := make([]kafkago.Record, len(share))
		encode := sync.OnceValue(func() error {
			for i := range share {
				value, err := json.Marshal(&share[i])
				if err != nil {
					return err
				}
				records[i] = kafkago.Record{Key: kafkago.NewBytes([]byte(share[i].EntityID)), Value: kafkago.NewBytes(value)}
			}
			return nil
		})
		if !timeEncoding {
			_ = encode() // It gives the same error again below.
		}
		return seconds.Time(func() error {
			if err := encode(); err != nil {
				return err
			}
			for batch := range slices.Chunk(records, batchEvents) {
				produced, err := k.client.Produce(ctx, &kafkago.ProduceRequest{
					Topic: topic, RequiredAcks: kafkago.RequireAll, Records: kafkago.NewRecordReader(batch...),
				})
				if err != nil {
					return err
				} else if produced.Error != nil {
					return produced.Error
				}
			}
			return nil
		})
	}
}

// benchKafkaRebuild times Open and a rebuild, from local segments and from a topic with an empty data directory.
func benchKafkaRebuild(ctx context.Context, k *kafkaRun) ([]measure.Row, error) {
	local, topic := k.lazy("kafka-peer", ""), k.newTopic()
	for _, options := range []runtime.Options{local, k.lazy("kafka-writer", topic)} {
		err := withStore(ctx, options, func(store *runtime.Store) error {
			if _, err := store.Rebuild(ctx, "bm25"); err != nil { // This compiles it.
				return err
			}
			return appendBatches(ctx, store, k.corpus.Events)
		})
		if err != nil {
			return nil, err
		}
	}
	seconds, err := measure.Interleave(rebuildRounds, func(_ int, seconds *measure.Samples) error {
		return k.openAndRebuild(ctx, local, seconds)
	}, func(round int, seconds *measure.Samples) error {
		return k.openAndRebuild(ctx, k.lazy(fmt.Sprint("kafka-cold-", round), topic), seconds)
	})
	if err != nil {
		return nil, err
	}
	count := float64(len(k.corpus.Events))
	return []measure.Row{{
		Work: "Rebuilding bm25 from Kafka, with an empty cache", Figure: count / seconds[1].Median(), Unit: measure.PerSecond("events"),
		Peer: "The same from local segments", PeerFigure: count / seconds[0].Median(), Target: measure.AtLeast(0.7),
	}}, nil
}

func (k *kafkaRun) openAndRebuild(ctx context.Context, options runtime.Options, seconds *measure.Samples) error {
	var store *runtime.Store
	err := seconds.Time(func() (err error) {
		if store, err = runtime.Open(ctx, options); err != nil {
			return err
		}
		rebuilt, err := store.Rebuild(ctx, "bm25")
		if err == nil && rebuilt.Folded != uint64(len(k.corpus.Events)) {
			err = fmt.Errorf("bm25 folded %d of %d events", rebuilt.Folded, len(k.corpus.Events))
		}
		return err
	})
	if store == nil {
		return err
	}
	return errors.Join(err, store.Close())
}
