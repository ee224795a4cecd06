package broker

import (
	"context"
	"fmt"

	kafkago "github.com/segmentio/kafka-go"
)

// OpenTransaction looks at what lies behind a partition's oldest open transaction. It
// remembers how far it has looked, so a long transaction is read once. Its zero value is ready.
type OpenTransaction struct {
	first, next int64
	// writing has the producers whose transactions have records from first on, and no marker yet.
	writing map[int64]bool
	hides   bool
}

// Hides reports whether committed records lie between a partition's end and its high watermark.
func (o *OpenTransaction) Hides(ctx context.Context, c *Client, partition int, end, highWatermark int64) (bool, error) {
	if o.writing == nil || o.first != end {
		*o = OpenTransaction{first: end, next: end, writing: map[int64]bool{}}
	}
	for before := int64(-1); !o.hides && before < o.next && o.next < highWatermark; {
		before = o.next
		found, err := c.fetchBatches(ctx, partition, o.next, 0, fetchBytes, kafkago.ReadUncommitted)
		if err == nil {
			err = o.scan(found.batches)
		}
		if err != nil {
			return false, c.failed(fmt.Sprintf("look behind an open transaction in partition %d of", partition), err)
		}
	}
	return o.hides, nil
}

func (o *OpenTransaction) scan(data []byte) error {
	for !o.hides {
		b, rest, err := cutBatch(data)
		if b == nil {
			return err
		}
		switch {
		case b.attributes&control != 0:
			aborts, err := b.aborts()
			if err != nil {
				return err
			}
			o.hides = o.writing[b.producer] && !aborts
			delete(o.writing, b.producer)
		case b.attributes&transactional != 0:
			o.writing[b.producer] = true
		default:
			o.hides = b.count > 0
		}
		data, o.next = rest, max(o.next, b.next)
	}
	return nil
}
