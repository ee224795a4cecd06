package broker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
)

const (
	fetchVersion = 10 // the first that may carry zstd, from Kafka 2.1
	// fetchBytes is how much a fetch asks for. A broker sends a larger batch all the same, if it is the first.
	fetchBytes = 2 << 20
	peekBytes  = 64 << 10
	// enoughBytes of decompressed records end a fetch early.
	enoughBytes = 32 << 20
)

// Fetched is a stretch of a partition.
type Fetched struct {
	Records []Record // committed, in order, and never part of a record batch unless the fetch began inside one
	Next    int64    // where to fetch next; past whatever was compacted away, aborted or a marker
	Start   int64    // the first offset that retention has left
	End     int64    // as Client.End
}

// Fetch reads a partition from an offset, waiting up to wait (at most a few seconds) when there is nothing.
// It fails with ErrOutOfRange for an offset before the partition's start or past its end.
func (c *Client) Fetch(ctx context.Context, partition int, from int64, wait time.Duration) (Fetched, error) {
	return committed(c.fetch(ctx, partition, from, wait, fetchBytes))
}

// FetchAborted is a Fetch that also gives the records of aborted transactions.
func (c *Client) FetchAborted(ctx context.Context, partition int, from int64, wait time.Duration) (Fetched, error) {
	return c.fetch(ctx, partition, from, wait, fetchBytes)
}

func committed(fetched Fetched, err error) (Fetched, error) {
	fetched.Records = slices.DeleteFunc(fetched.Records, func(r Record) bool { return r.Aborted })
	return fetched, err
}

// Peek is a Fetch for a few records, which does not wait.
func (c *Client) Peek(ctx context.Context, partition int, from int64) (Fetched, error) {
	return committed(c.fetch(ctx, partition, from, 0, peekBytes))
}

func (c *Client) fetch(ctx context.Context, partition int, from int64, wait time.Duration, maxBytes int32) (Fetched, error) {
	message, err := c.roundTrip(ctx, &fetchRequest{fetch.Request{
		ReplicaID: -1, MaxWaitTime: int32(wait.Milliseconds()), MinBytes: 1, MaxBytes: maxBytes,
		IsolationLevel: int8(kafkago.ReadCommitted), SessionEpoch: -1,
		Topics: []fetch.RequestTopic{{Topic: c.address.Topic, Partitions: []fetch.RequestPartition{{
			Partition: int32(partition), CurrentLeaderEpoch: -1, FetchOffset: from, LogStartOffset: -1, PartitionMaxBytes: maxBytes,
		}}}},
	}})
	var fetched Fetched
	if err == nil {
		fetched, err = decodeFetch(message.(fetchResponse), from)
	}
	if err != nil {
		return Fetched{Next: from}, c.failed(fmt.Sprintf("read from offset %d of partition %d of", from, partition), err)
	}
	return fetched, nil
}

// fetchRequest is routed by the transport, and takes its response undecoded.
type fetchRequest struct{ fetch.Request }

type fetchResponse []byte

func (fetchResponse) ApiKey() protocol.ApiKey { return protocol.Fetch } //nolint:revive // kafka-go's name

func (*fetchRequest) Required(map[protocol.ApiKey]int16) bool { return true }

func (r *fetchRequest) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	if err := protocol.WriteRequest(conn, fetchVersion, 0, clientID, &r.Request); err != nil {
		return nil, err
	}
	response, err := readResponse(conn)
	return fetchResponse(response), err
}

// abortion is a transaction that was aborted.
type abortion struct{ producer, first int64 }

func decodeFetch(response fetchResponse, from int64) (Fetched, error) {
	c := cursor{data: response}
	c.take(8) // correlation id, throttle time
	if err := errorOf(c.int16()); err != nil {
		return Fetched{}, err
	}
	c.take(8) // session id, one topic
	c.take(int(c.int16()))
	c.take(8) // one partition, its index
	if err := errorOf(c.int16()); err != nil {
		return Fetched{}, err
	}
	c.int64() // high watermark
	fetched := Fetched{Next: from, End: c.int64(), Start: c.int64()}
	var aborted []abortion
	for n := c.int32(); n > 0 && !c.short; n-- {
		aborted = append(aborted, abortion{c.int64(), c.int64()})
	}
	batches := c.take(max(int(c.int32()), 0))
	if c.short {
		return Fetched{}, errMalformed
	}
	err := fetched.add(batches, aborted)
	return fetched, err
}

// add decodes record batches, leaving out markers.
func (f *Fetched) add(data []byte, aborted []abortion) error {
	slices.SortFunc(aborted, func(a, b abortion) int { return cmp.Compare(a.first, b.first) })
	aborting := map[int64]bool{}
	for size := 0; size < enoughBytes; {
		b, rest, err := cutBatch(data)
		if b == nil {
			return err
		}
		for data = rest; len(aborted) > 0 && aborted[0].first < b.next; aborted = aborted[1:] {
			aborting[aborted[0].producer] = true
		}
		switch {
		case b.attributes&control != 0:
			markers, err := b.appendRecords(nil, b.base)
			if err != nil {
				return err
			}
			// The key is a version and a type, both zero in an abort marker.
			if len(markers) > 0 && string(markers[0].Key) == "\x00\x00\x00\x00" {
				delete(aborting, b.producer)
			}
		default:
			first := len(f.Records)
			if f.Records, err = b.appendRecords(f.Records, f.Next); err != nil {
				return err
			}
			for i := first; i < len(f.Records) && b.attributes&transactional != 0; i++ {
				f.Records[i].Aborted = aborting[b.producer]
			}
			size += len(b.body)
		}
		f.Next = max(f.Next, b.next)
	}
	return nil
}
