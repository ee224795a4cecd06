package broker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// Produce writes records as one record batch, which a broker stores whole or not at all, and waits for every replica
// in sync. It returns the offset of the first. Unless the error is ErrUnknownOutcome, a failure wrote nothing.
func (c *Client) Produce(ctx context.Context, partition int, records []Record) (int64, error) {
	doing := fmt.Sprintf("write to partition %d of", partition)
	batch, err := encodeBatch(records, c.codec, time.Now())
	if err != nil {
		return 0, c.failed(doing, err)
	}
	body := &sending{batch: batch}
	response, err := c.API.RawProduce(ctx, &kafkago.RawProduceRequest{
		Topic: c.address.Topic, Partition: partition, RequiredAcks: kafkago.RequireAll,
		RawRecords: protocol.RawRecordSet{Reader: body},
	})
	if err == nil {
		if err = response.Error; err == nil {
			return response.BaseOffset, nil
		}
	}
	if body.withdraw() || refusedBeforeAppend(err) {
		return 0, c.failed(doing, err)
	}
	return 0, c.failed(doing, fmt.Errorf("%w: %w", ErrUnknownOutcome, err))
}

// refusedBeforeAppend leaves out a change of leader, which a broker also reports for records that it has appended.
func refusedBeforeAppend(err error) bool {
	var code kafkago.Error
	return errors.As(err, &code) && (code == kafkago.NotEnoughReplicas || !code.Temporary() && code != kafkago.Unknown)
}

// sending notes whether the transport has taken a batch. The transport outlives a cancelled call, so a batch that it
// has not taken must be withdrawn before the caller is told that nothing was written.
type sending struct {
	once  sync.Once
	batch []byte
	taken *bytes.Reader
}

func (s *sending) Read(p []byte) (int, error) {
	s.once.Do(func() { s.taken = bytes.NewReader(s.batch) })
	if s.taken == nil {
		return 0, io.ErrClosedPipe
	}
	return s.taken.Read(p)
}

func (s *sending) withdraw() bool {
	s.once.Do(func() {})
	return s.taken == nil
}
