package broker

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/addpartitionstotxn"
	"github.com/segmentio/kafka-go/protocol/endtxn"
	"github.com/segmentio/kafka-go/protocol/initproducerid"
	"golang.org/x/sync/errgroup"
)

const (
	// transactionTimeout is when a broker aborts what a dead producer left open, unless another takes over first.
	transactionTimeout = time.Minute
	partitionsAtOnce   = 8
)

// ErrFenced means that another [Producer] has taken the name over. Nothing more of this one's is committed.
var ErrFenced = errors.New("another process has taken over writing it")

// Producer writes in transactions, and is for one goroutine at a time. After a failure, take over again.
type Producer struct {
	client *Client
	name   string
	id     int64
	epoch  int16
	// sequences has the number of each partition's next record.
	sequences map[int]*int32
}

// sender is who writes a batch of a transaction.
type sender struct {
	*Producer
	sequence int32
}

// TakeOver returns the one producer of a name, which Kafka calls a transactional id. By then, whatever
// an earlier one has sent is committed or aborted, and the brokers refuse all else that it sends.
func (c *Client) TakeOver(ctx context.Context, name string) (*Producer, error) {
	p := &Producer{client: c, name: name, sequences: map[int]*int32{}}
	err := Insist(ctx, func() error {
		message, err := c.roundTrip(ctx, &initproducerid.Request{
			TransactionalID: name, TransactionTimeoutMs: int32(transactionTimeout.Milliseconds()), ProducerID: -1, ProducerEpoch: -1,
		})
		if err != nil {
			return err
		}
		response := message.(*initproducerid.Response)
		p.id, p.epoch = response.ProducerID, response.ProducerEpoch
		return errorOf(response.ErrorCode)
	})
	if err != nil {
		return nil, c.failed(fmt.Sprintf("begin transactions under the id %s for", name), err)
	}
	return p, nil
}

// Commit writes some record batches to each of some partitions, all or nothing. A partition
// with no batch gets only the transaction's marker, which no consumer is shown.
func (p *Producer) Commit(ctx context.Context, batches map[int][][]Record) error {
	err := p.commit(ctx, batches)
	if errors.Is(err, kafkago.ProducerFenced) || errors.Is(err, kafkago.InvalidProducerEpoch) {
		return p.client.failed("write to", ErrFenced)
	}
	return err
}

func (p *Producer) commit(ctx context.Context, batches map[int][][]Record) error {
	var partitions []int32
	for partition := range batches {
		partitions = append(partitions, int32(partition))
		if p.sequences[partition] == nil {
			p.sequences[partition] = new(int32)
		}
	}
	if err := Insist(ctx, func() error { return p.begin(ctx, partitions) }); err != nil {
		return p.client.failed("begin a transaction on", err)
	}
	var sending errgroup.Group
	sending.SetLimit(partitionsAtOnce)
	for partition, batches := range batches {
		sending.Go(func() error { return p.send(ctx, partition, batches) })
	}
	if err := sending.Wait(); err != nil {
		return err
	}
	if err := Insist(ctx, func() error { return p.end(ctx) }); err != nil {
		return p.client.failed("commit a transaction on", err)
	}
	return nil
}

func (p *Producer) begin(ctx context.Context, partitions []int32) error {
	message, err := p.client.roundTrip(ctx, &addpartitionstotxn.Request{
		TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch,
		Topics: []addpartitionstotxn.RequestTopic{{Name: p.client.address.Topic, Partitions: partitions}},
	})
	if err != nil {
		return err
	}
	for _, topic := range message.(*addpartitionstotxn.Response).Results {
		for _, partition := range topic.Results {
			// Code 55 says only that another partition has failed.
			if failure := errorOf(partition.ErrorCode); failure != nil && !errors.Is(failure, kafkago.BrokerAuthorizationFailed) {
				err = failure
			}
		}
	}
	return err
}

// send may repeat a batch, since a broker knows it by its sequence.
func (p *Producer) send(ctx context.Context, partition int, batches [][]Record) error {
	sequence := p.sequences[partition]
	for _, records := range batches {
		err := Insist(ctx, func() error {
			_, err := p.client.produce(ctx, partition, records, &sender{p, *sequence})
			return err
		})
		if err != nil {
			return err
		}
		*sequence = (*sequence + int32(len(records))) & math.MaxInt32
	}
	return nil
}

func (p *Producer) end(ctx context.Context) error {
	message, err := p.client.roundTrip(ctx, &endtxn.Request{TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch, Committed: true})
	if err != nil {
		return err
	}
	return errorOf(message.(*endtxn.Response).ErrorCode)
}

// sign makes an encoded batch part of the transaction.
func (s *sender) sign(batch []byte) {
	be := binary.BigEndian
	be.PutUint16(batch[21:], be.Uint16(batch[21:])|transactional)
	be.PutUint64(batch[43:], uint64(s.id))
	be.PutUint16(batch[51:], uint16(s.epoch))
	be.PutUint32(batch[53:], uint32(s.sequence))
	be.PutUint32(batch[17:], checksum(batch))
}
