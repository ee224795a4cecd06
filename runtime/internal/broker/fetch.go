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
	Missing int64    // the offsets before Next that compaction has removed
	Bytes   int      // about how much memory the records' slices hold on to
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

// FetchAbout is a Fetch of about so many bytes as the broker stores them, which does not wait.
func (c *Client) FetchAbout(ctx context.Context, partition int, from int64, sizeBytes int) (Fetched, error) {
	return committed(c.fetch(ctx, partition, from, 0, int32(min(sizeBytes, fetchBytes))))
}

func (c *Client) fetch(ctx context.Context, partition int, from int64, wait time.Duration, maxBytes int32) (Fetched, error) {
	found, err := c.fetchBatches(ctx, partition, from, wait, maxBytes, kafkago.ReadCommitted)
	fetched := Fetched{Next: from, Start: found.start, End: found.end, Bytes: len(found.batches)}
	if err == nil {
		err = fetched.add(found.batches, found.aborted)
	}
	if err != nil {
		return Fetched{Next: from}, c.failed(fmt.Sprintf("read from offset %d of partition %d of", from, partition), err)
	}
	return fetched, nil
}

// stretch is a fetch's answer, with its batches as the broker stores them.
type stretch struct {
	start, end int64
	aborted    []abortion
	batches    []byte
}

func (c *Client) fetchBatches(ctx context.Context, partition int, from int64, wait time.Duration, maxBytes int32, isolation kafkago.IsolationLevel) (stretch, error) {
	message, err := c.roundTrip(ctx, &fetchRequest{fetch.Request{
		ReplicaID: -1, MaxWaitTime: int32(wait.Milliseconds()), MinBytes: 1, MaxBytes: maxBytes,
		IsolationLevel: int8(isolation), SessionEpoch: -1,
		Topics: []fetch.RequestTopic{{Topic: c.address.Topic, Partitions: []fetch.RequestPartition{{
			Partition: int32(partition), CurrentLeaderEpoch: -1, FetchOffset: from, LogStartOffset: -1, PartitionMaxBytes: maxBytes,
		}}}},
	}})
	if err != nil {
		return stretch{}, err
	}
	return decodeFetch(message.(fetchResponse))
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

func decodeFetch(response fetchResponse) (stretch, error) {
	c := cursor{data: response}
	c.take(8) // correlation id, throttle time
	if err := errorOf(c.int16()); err != nil {
		return stretch{}, err
	}
	c.take(8) // session id, one topic
	c.take(int(c.int16()))
	c.take(8) // one partition, its index
	if err := errorOf(c.int16()); err != nil {
		return stretch{}, err
	}
	c.int64() // high watermark
	found := stretch{end: c.int64(), start: c.int64()}
	for n := c.int32(); n > 0 && !c.short; n-- {
		found.aborted = append(found.aborted, abortion{c.int64(), c.int64()})
	}
	found.batches = c.take(max(int(c.int32()), 0))
	if c.short {
		return stretch{}, errMalformed
	}
	return found, nil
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
		f.Missing += max(b.base-f.Next, 0)
		switch {
		case b.attributes&control != 0:
			aborts, err := b.aborts()
			if err != nil {
				return err
			}
			if aborts {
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
			f.Missing += max(b.next-max(b.base, f.Next), 0) - int64(len(f.Records)-first)
			if b.attributes&codecMask != 0 {
				f.Bytes += cap(b.body)
			}
			size += len(b.body)
		}
		f.Next = max(f.Next, b.next)
	}
	return nil
}
