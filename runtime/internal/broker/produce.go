package broker

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/produce"
)

const produceVersion = 7 // the first that may carry zstd, from Kafka 2.1

var batchBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Produced says where a record batch was written.
type Produced struct {
	Offset int64 // of its first record
	Start  int64 // as Client.Start
}

// Produce writes records as one record batch, which a broker stores whole or not at all, and waits for every replica
// in sync. Unless the error is ErrUnknownOutcome, a failure wrote nothing.
func (c *Client) Produce(ctx context.Context, partition int, records []Record) (Produced, error) {
	return c.produce(ctx, partition, records, nil)
}

// produce writes in a transaction, unless by is nil.
func (c *Client) produce(ctx context.Context, partition int, records []Record, by *sender) (Produced, error) {
	doing := fmt.Sprintf("write to partition %d of", partition)
	buffer := batchBuffers.Get().(*[]byte)
	batch, err := encodeBatch(*buffer, records, c.codec, time.Now())
	if err != nil {
		return Produced{}, c.failed(doing, err)
	}
	request := &produceRequest{batch: batch, Request: produce.Request{
		Acks: int16(kafkago.RequireAll), Timeout: replicationTimeoutMs(ctx),
		Topics: []produce.RequestTopic{{Topic: c.address.Topic, Partitions: []produce.RequestPartition{{Partition: int32(partition)}}}},
	}}
	if by != nil {
		by.sign(batch)
		request.TransactionalID = by.name
	}
	response, err := c.roundTrip(ctx, request)
	var produced Produced
	if err == nil {
		*buffer = batch
		batchBuffers.Put(buffer) // Only an answer shows that the transport has done with it.
		produced, err = readProduced(response.(*produce.Response))
	}
	switch {
	case err == nil:
		return produced, nil
	case !request.taken.Swap(true) || errors.Is(err, errUnsent) || refusedBeforeAppend(err):
		return Produced{}, c.failed(doing, err)
	}
	return Produced{}, c.failed(doing, fmt.Errorf("%w: %w", ErrUnknownOutcome, err))
}

// replicationTimeoutMs leaves half of the caller's time for the broker's answer to come back.
func replicationTimeoutMs(ctx context.Context) int32 {
	timeout := requestTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline))
	}
	return int32(max(timeout.Milliseconds()/2, 1))
}

func readProduced(response *produce.Response) (Produced, error) {
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return Produced{}, errMalformed
	}
	p := response.Topics[0].Partitions[0]
	return Produced{p.BaseOffset, p.LogStartOffset}, errorOf(p.ErrorCode)
}

// refusedBeforeAppend leaves out a change of leader, which a broker also reports for records that it has appended.
func refusedBeforeAppend(err error) bool {
	var code kafkago.Error
	return errors.As(err, &code) && (code == kafkago.NotEnoughReplicas || !code.Temporary() && code != kafkago.Unknown)
}

// produceRequest is routed by the transport, and writes its batch without copying it.
type produceRequest struct {
	produce.Request
	batch []byte
	// taken is set by the transport or the caller, whichever is first. The transport outlives a cancelled call,
	// so a batch that it has not taken must be withdrawn before the caller is told that nothing was written.
	taken atomic.Bool
}

func (*produceRequest) Required(map[protocol.ApiKey]int16) bool { return true }

func (r *produceRequest) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	if r.taken.Swap(true) {
		return nil, io.ErrClosedPipe
	}
	be, topic := binary.BigEndian, &r.Topics[0]
	head := beginRequest(protocol.Produce, produceVersion)
	if r.TransactionalID == "" {
		head = append(head, 0xff, 0xff)
	} else {
		head = appendString(head, r.TransactionalID)
	}
	head = be.AppendUint32(be.AppendUint16(head, uint16(r.Acks)), uint32(r.Timeout))
	head = appendString(be.AppendUint32(head, 1), topic.Topic)
	head = be.AppendUint32(be.AppendUint32(head, 1), uint32(topic.Partitions[0].Partition))
	head = be.AppendUint32(head, uint32(len(r.batch)))
	be.PutUint32(head, uint32(len(head)-4+len(r.batch)))
	if _, err := (&net.Buffers{head, r.batch}).WriteTo(conn); err != nil {
		return nil, err
	}
	_, response, err := protocol.ReadResponse(conn, protocol.Produce, produceVersion)
	return response, err
}
