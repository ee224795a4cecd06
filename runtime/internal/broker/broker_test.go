package broker_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/kafka"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func values(records []broker.Record) (out []string) {
	for _, r := range records {
		out = append(out, string(r.Value))
	}
	return out
}

// peer is another implementation of the protocol.
func peer(t *testing.T, address kafka.Address, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(address.Brokers...), kgo.DefaultProduceTopic(address.Topic))...)
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

func TestEveryCodecBothWays(t *testing.T) {
	b := brokertest.Start(t)
	for name, codec := range map[kafka.Compression]kgo.CompressionCodec{
		kafka.None: kgo.NoCompression(), kafka.Gzip: kgo.GzipCompression(), kafka.Snappy: kgo.SnappyCompression(),
		kafka.LZ4: kgo.Lz4Compression(), kafka.Zstd: kgo.ZstdCompression(),
	} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			address := b.Create(t, 1, nil).Address()
			client, err := broker.New(broker.Config{Address: address, Compression: name})
			check(t, err)
			defer client.Close()
			long, at := fmt.Sprintf("%5000d", 1), time.Now().Truncate(time.Second)
			_, err = client.Produce(t.Context(), 0, []broker.Record{
				{Key: []byte("k"), Value: []byte(long), Time: at, Headers: []broker.Header{{Key: "h", Value: []byte("v")}}},
				{Key: []byte("tombstone")}, {Value: []byte{}},
			})
			check(t, err)
			other := peer(t, address, kgo.ProducerBatchCompression(codec), kgo.ConsumeTopics(address.Topic))
			seen := other.PollFetches(t.Context()).Records()
			if len(seen) != 3 || string(seen[0].Value) != long || !seen[0].Timestamp.Equal(at) || seen[0].Headers[0].Key != "h" || seen[1].Value != nil {
				t.Fatalf("the peer read %v", seen)
			}
			check(t, other.ProduceSync(t.Context(), kgo.StringRecord(long)).FirstErr())
			got := brokertest.ReadAll(t, client, 0)
			if !slices.Equal(values(got), []string{long, "", "", long}) || got[1].Value != nil || got[2].Value == nil || string(got[0].Header("h")) != "v" {
				t.Fatalf("read %v", got)
			}
			if inside, err := client.Fetch(t.Context(), 0, 2, 0); err != nil || inside.Records[0].Offset != 2 {
				t.Fatalf("a fetch from inside a batch gave %v, %v", inside, err)
			}
		})
	}
}

func TestOnlyCommittedRecords(t *testing.T) {
	client := brokertest.Start(t).Create(t, 1, nil)
	other := peer(t, client.Address(), kgo.TransactionalID(client.Address().Topic))
	for _, value := range []string{"kept", "aborted", "kept too", "aborted", "open"} {
		check(t, other.BeginTransaction())
		check(t, other.ProduceSync(t.Context(), kgo.StringRecord(value)).FirstErr())
		if value != "open" {
			check(t, other.EndTransaction(t.Context(), value != "aborted"))
		}
	}
	if got := values(brokertest.ReadAll(t, client, 0)); !slices.Equal(got, []string{"kept", "kept too"}) {
		t.Fatalf("read %q", got)
	}
	if _, err := client.Fetch(t.Context(), 0, 99, 0); !errors.Is(err, broker.ErrOutOfRange) {
		t.Fatalf("a fetch past the end gave %v", err)
	}
}

func TestProduceSaysWhetherTheOutcomeIsUnknown(t *testing.T) {
	b := brokertest.Start(t)
	direct, proxy := b.Create(t, 1, map[string]string{"max.message.bytes": "1000"}), b.Proxy(t)
	client := brokertest.Client(t, proxy.Route(direct.Address()))
	proxy.DropAcks(1)
	if _, err := client.Produce(t.Context(), 0, []broker.Record{{Value: []byte("a")}}); !errors.Is(err, broker.ErrUnknownOutcome) {
		t.Fatalf("a dropped acknowledgement gave %v", err)
	}
	proxy.SetDown(true)
	if _, err := client.Produce(t.Context(), 0, []broker.Record{{Value: []byte("b")}}); err == nil || errors.Is(err, broker.ErrUnknownOutcome) {
		t.Fatalf("with no connection: %v", err)
	}
	if _, err := direct.Produce(t.Context(), 0, []broker.Record{{Value: make([]byte, 2000)}}); err == nil || broker.Retriable(err) || errors.Is(err, broker.ErrUnknownOutcome) {
		t.Fatalf("too large a batch gave %v", err)
	}
	if got := values(brokertest.ReadAll(t, direct, 0)); !slices.Equal(got, []string{"a"}) {
		t.Fatalf("read %q", got)
	}
}
