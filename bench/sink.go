package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func benchSink(k *kafkaRun) {
	orders, want := k.orders(), map[string]order{}
	events := make([]event.Event, len(orders))
	for i, o := range orders {
		events[i] = event.Event{Type: "order.placed", EntityID: o.customer, Payload: must(json.Marshal(o.order))}
		want[o.customer] = want[o.customer].plus(o.order)
	}
	var folded measure.Samples
	published := measure.Interleave(totalsRounds, func(_ int, published *measure.Samples) {
		topic := k.newTopic()
		k.foldAndPublish(events, topic, &folded, published)
		require(maps.Equal(k.readTotals(topic), want), "the sink's topic has the wrong totals")
	})
	k.report(measure.Row{
		Work: "A sink keeps up with the fold", Figure: k.corpusRate(published[0]), Unit: measure.PerSecond("events"),
		Peer: "The fold that it follows", PeerFigure: k.corpusRate(folded), Target: measure.AtLeast(0.9),
		Check: fmt.Sprintf("the topic has the right totals for all %d keys", len(want)),
	})
}

// foldAndPublish appends events as fast as it can, and times the table and the sink until each has the last.
func (k *kafkaRun) foldAndPublish(events []event.Event, topic string, folded, published *measure.Samples) {
	options := k.options("kafka-sink")
	defer finally(removing(options.Dir))
	k.installPlugin("examples/totals", options)
	options.Sinks = []runtime.SinkOptions{must(runtime.ParseSink(fmt.Sprintf("kafka://%s/%s?plugin=totals&table=totals", k.client.Addr, topic)))}
	s := open(k.ctx, options)
	defer finally(s.Close)
	s.catchUp()

	start := time.Now()
	last := s.appendAll(events)[len(events)-1]
	s.total(events[0].EntityID, runtime.AsOf{})
	*folded = append(*folded, time.Since(start).Seconds())
	for {
		sink := must(s.Sinks(k.ctx)).Sinks[0]
		require(sink.Status == runtime.OK, "the sink is %s: %s", sink.Status, sink.Reason)
		if sink.Offset >= last {
			break
		}
		time.Sleep(time.Millisecond)
	}
	*published = append(*published, time.Since(start).Seconds())
}

// readTotals returns the last value of each of a topic's keys.
func (k *kafkaRun) readTotals(topic string) map[string]order {
	client := &kafkago.Client{Addr: k.client.Addr, Timeout: time.Minute, Transport: &kafkago.Transport{}} // It has no metadata from before the topic.
	totals := map[string]order{}
	for partition := range must(client.Metadata(k.ctx, &kafkago.MetadataRequest{Topics: []string{topic}})).Topics[0].Partitions {
		for next, end := int64(0), int64(1); next < end; {
			fetched := must(client.Fetch(k.ctx, &kafkago.FetchRequest{Topic: topic, Partition: partition, Offset: next, MaxBytes: 8 << 20, MaxWait: time.Second}))
			check(fetched.Error)
			next, end = max(next+1, addTotals(totals, fetched.Records)), fetched.HighWatermark // A marker takes an offset, and is no record.
		}
	}
	return totals
}

// addTotals returns the offset after the last record.
func addTotals(totals map[string]order, records kafkago.RecordReader) (next int64) {
	for {
		record, err := records.ReadRecord()
		if errors.Is(err, io.EOF) {
			return next
		}
		check(err)
		var total order
		check(json.Unmarshal(must(kafkago.ReadAll(record.Value)), &total))
		totals[string(must(kafkago.ReadAll(record.Key)))], next = total, record.Offset+1
	}
}
