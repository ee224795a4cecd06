package sinks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/runtime/internal/broker"
)

const (
	// A topic that a sink makes takes any row: its JSON may be several times its 1 MiB.
	messageBytes  = 8 << 20
	compactWithin = 24 * time.Hour
	maxReplicas   = 3

	batchBytes         = 1 << 20
	batchOverheadBytes = 61

	// checkEvery is how soon an idle sink notices a change to its topic, or an outage.
	checkEvery = 5 * time.Second
	// markEvery spaces the empty transactions. A broker compacts a segment only once a later write has closed it.
	// Each session begins with one, since none lasts this long where erasures or restarts are frequent.
	markEvery = time.Hour
)

// topic is a sink's topic, while one session has it.
type topic struct {
	client   *broker.Client
	producer *broker.Producer
	shape
	// numbers lists the partitions.
	numbers             []int
	checkedAt, markedAt time.Time
}

// shape is all about a topic that decides what is written to it.
type shape struct {
	broker.Identity
	// recordBytes bounds the records of one batch.
	recordBytes int
	warning     string
}

// openTopic makes the topic if need be, and takes it over from whoever was writing it.
func openTopic(ctx context.Context, client *broker.Client) (*topic, error) {
	if _, err := client.Identify(ctx); errors.Is(err, broker.ErrNoTopic) {
		if err := create(ctx, client); err != nil {
			return nil, err
		}
	}
	t := &topic{client: client, checkedAt: time.Now()}
	err := broker.Insist(ctx, func() (err error) {
		t.shape, err = shapeOf(ctx, client)
		return err
	})
	if err != nil {
		return nil, err
	}
	for partition := range t.Partitions {
		t.numbers = append(t.numbers, partition)
	}
	t.producer, err = client.TakeOver(ctx, "memrt-sink-"+client.Address().Topic)
	return t, err
}

func create(ctx context.Context, client *broker.Client) error {
	const brokersChoice = -1
	cluster, err := client.Metadata(ctx)
	if err != nil && !errors.Is(err, broker.ErrNoTopic) {
		return err
	}
	replicas, withinMs := min(cluster.Brokers, maxReplicas), strconv.FormatInt(compactWithin.Milliseconds(), 10)
	return client.Create(ctx, brokersChoice, replicas, map[string]string{
		"cleanup.policy": "compact", "max.compaction.lag.ms": withinMs, "segment.ms": withinMs,
		"max.message.bytes": strconv.Itoa(messageBytes), "min.insync.replicas": strconv.Itoa(min(replicas, 2)),
	})
}

func shapeOf(ctx context.Context, client *broker.Client) (s shape, err error) {
	if s.Identity, err = client.Identify(ctx); err != nil {
		return s, err
	}
	settings, err := client.Settings(ctx)
	if err != nil {
		return s, err
	}
	limit, _ := strconv.Atoi(settings["max.message.bytes"]) // A broker that does not say is taken to have Kafka's default.
	s.recordBytes = cmp.Or(limit, batchBytes) - batchOverheadBytes
	if policy := settings["cleanup.policy"]; policy != "compact" {
		s.warning = fmt.Sprintf("the topic has cleanup.policy=%s, which lets rows expire: set it to compact", policy)
	}
	return s, nil
}

// partitionOf agrees with Kafka's own producer, so that the topic can be joined with others.
func (t *topic) partitionOf(key []byte) int {
	return kafkago.Murmur2Balancer{Consistent: true}.Balance(kafkago.Message{Key: key}, t.numbers...)
}

// write commits records in one transaction.
func (t *topic) write(ctx context.Context, records []record) error {
	batches, room := map[int][][]broker.Record{}, map[int]int{}
	for _, r := range records {
		if r.Size() > room[r.partition] {
			batches[r.partition], room[r.partition] = append(batches[r.partition], nil), min(t.recordBytes, batchBytes)
		}
		last := &batches[r.partition][len(batches[r.partition])-1]
		*last = append(*last, r.Record)
		room[r.partition] -= r.Size()
	}
	return t.producer.Commit(ctx, batches)
}

// read visits every record that the topic has now, those of aborted transactions too.
func (t *topic) read(ctx context.Context, visit func(partition int, records []broker.Record) error) error {
	for partition := range t.Partitions {
		var next, end int64
		err := broker.Insist(ctx, func() (err error) {
			if next, err = t.client.Start(ctx, partition); err == nil {
				end, err = t.client.End(ctx, partition)
			}
			return err
		})
		for err == nil && next < end {
			var fetched broker.Fetched
			err = broker.Insist(ctx, func() (err error) {
				fetched, err = t.client.FetchAborted(ctx, partition, next, time.Second)
				return err
			})
			if err == nil {
				next, err = fetched.Next, visit(partition, fetched.Records)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tend fails with errAgain if the topic has been deleted, or has other partitions or settings.
func (t *topic) tend(ctx context.Context) error {
	if time.Since(t.checkedAt) < checkEvery {
		return t.mark(ctx)
	}
	now, err := shapeOf(ctx, t.client)
	t.checkedAt = time.Now()
	if errors.Is(err, broker.ErrNoTopic) || err == nil && now != t.shape {
		return errAgain
	}
	return err
}

// mark writes an empty transaction to every partition, if one is due.
func (t *topic) mark(ctx context.Context) error {
	if time.Since(t.markedAt) < markEvery {
		return nil
	}
	everywhere := map[int][][]broker.Record{}
	for _, partition := range t.numbers {
		everywhere[partition] = nil
	}
	t.markedAt = time.Now()
	return t.producer.Commit(ctx, everywhere)
}
