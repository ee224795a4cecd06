package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/big"
	"net/http/httptest"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/avro"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/internal/registrytest"
	"github.com/memrt/memrt/runtime"
)

const (
	avroRounds = 5
	saleSchema = `{"type": "record", "name": "Sale", "fields": [
		{"name": "id", "type": "long"},
		{"name": "customer", "type": "string"},
		{"name": "status", "type": {"type": "enum", "name": "Status", "symbols": ["OPEN", "PAID"]}},
		{"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}},
		{"name": "placed_at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
		{"name": "note", "type": ["null", "string"]},
		{"name": "tags", "type": {"type": "array", "items": "string"}}]}`
)

type sale struct {
	ID       int64       `avro:"id" json:"id"`
	Customer string      `avro:"customer" json:"customer"`
	Status   string      `avro:"status" json:"status"`
	Total    json.Number `avro:"-" json:"total"`
	Exact    *big.Rat    `avro:"total" json:"-"`
	PlacedAt time.Time   `avro:"placed_at" json:"placed_at"`
	Note     *string     `avro:"note" json:"note"`
	Tags     []string    `avro:"tags" json:"tags"`
}

// benchKafkaAvro follows the same records as Avro and as JSON. Nothing is folded, which would hide the decoding.
func benchKafkaAvro(k *kafkaRun) {
	registry := new(registrytest.Registry)
	server := httptest.NewServer(registry)
	defer server.Close()
	frame := binary.BigEndian.AppendUint32([]byte{0}, uint32(registry.Register(registrytest.Schema{Subject: "sales-value", Text: saleSchema}).ID))
	schema, want := must(avro.Parse(saleSchema)), map[string]bool{}
	var asAvro, asJSON []kafkago.Message
	for i, o := range k.orders() {
		total := big.NewRat(o.Cents, 100)
		s := sale{
			ID: int64(i), Customer: o.customer, Status: "PAID", Total: json.Number(total.FloatString(2)), Exact: total,
			PlacedAt: time.UnixMicro(1_715_176_560_000_000 + 1234*int64(i)).UTC(), Note: &o.Note, Tags: []string{"web", "gift"},
		}
		text := must(json.Marshal(s))
		asJSON, want[string(text)] = append(asJSON, kafkago.Message{Key: []byte(o.customer), Value: text}), true
		asAvro = append(asAvro, kafkago.Message{Key: []byte(o.customer), Value: must(schema.AppendEncode(bytes.Clone(frame), &s))})
	}
	avroTopic, jsonTopic := k.produceByKey(asAvro, orderPartitions), k.produceByKey(asJSON, orderPartitions)
	seconds := measure.Interleave(avroRounds, k.followTurn(avroTopic, "&registry="+server.URL, want), k.followTurn(jsonTopic, "", want))
	k.report(measure.Row{
		Work: "Following a topic in Avro", Figure: k.corpusRate(seconds[0]), Unit: measure.PerSecond("records"),
		Peer: "The same records in JSON", PeerFigure: k.corpusRate(seconds[1]), Target: measure.AtLeast(0.7),
		Check: fmt.Sprintf("both store the same %d payloads", len(want)),
	})
}

// followTurn times a store from its opening until it has admitted a topic.
func (k *kafkaRun) followTurn(topic, settings string, want map[string]bool) measure.Turn {
	return func(_ int, seconds *measure.Samples) {
		options := k.lazy("kafka-avro", "")
		defer finally(removing(options.Dir))
		options.Sources = must(runtime.ParseSources(fmt.Sprintf("kafka://%s/%s?type=sale%s", k.client.Addr, topic, settings)))
		s := open(k.ctx, options)
		defer finally(s.Close)
		seconds.Time(func() { must(s.Sync(k.ctx, runtime.StatusRequest{Tenant: "nobody"})) })
		stored := 0
		for request := (runtime.EventsRequest{Limit: batchEvents}); ; {
			page := must(s.Events(k.ctx, request))
			for _, e := range page.Events {
				require(want[string(e.Payload)], "no record is %s", e.Payload)
			}
			stored, request.Cursor = stored+len(page.Events), page.Cursor
			if !page.More {
				break
			}
		}
		require(stored == len(want), "%d of %d records are stored", stored, len(want))
	}
}
