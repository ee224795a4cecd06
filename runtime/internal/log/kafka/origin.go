package kafka

import (
	"context"
	"encoding/json"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/runtime/internal/broker"
)

const originFormat = 1

// An origin is the first record of every partition. That of partition 0 makes the log.
type origin struct {
	Format     int    `json:"format"`
	ID         string `json:"log"`
	Partitions int    `json:"partitions"`
}

func (o origin) tag() string { return o.ID[:tagBytes] }

func (o origin) valid() bool {
	return o.Format == originFormat && len(o.ID) >= tagBytes && o.Partitions > 0
}

// beginPartitions checks how each partition starts. It gives an empty one its origin
// at once, or a stray record of another producer could come first and ruin it.
func (l *Log) beginPartitions(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(maxProduces)
	for number := 1; number < l.Partitions(); number++ {
		group.Go(func() error {
			found, err := l.originOf(ctx, number, l.origin)
			if err == nil && found != l.origin {
				return l.replaced()
			}
			return err
		})
	}
	return group.Wait()
}

// originOf returns a partition's origin. If the partition is empty it first offers
// fresh, unless that is zero; of several daemons that do so, the first wins.
func (l *Log) originOf(ctx context.Context, number int, fresh origin) (found origin, err error) {
	fetched, err := l.client.Peek(ctx, number, 0)
	if err == nil && fetched.End == 0 && fresh.valid() {
		if _, err = l.client.Produce(ctx, number, fresh.bookkeeping(kindOrigin, fresh)); err == nil {
			fetched, err = l.client.Peek(ctx, number, 0)
		}
	}
	switch {
	case errors.Is(err, broker.ErrOutOfRange):
		return found, l.missingStart(number)
	case err != nil || fetched.End == 0:
		return found, err
	case len(fetched.Records) > 0:
		first := &fetched.Records[0]
		label, err := readLabel(first)
		if err != nil || string(label.kind) == kindOrigin && first.Offset == 0 && json.Unmarshal(first.Value, &found) == nil && found.valid() {
			return found, err
		}
	}
	return found, broken("partition %d of topic %s does not begin with memrt's own record; give the log a topic of its own, and follow other producers' topics with --source",
		number, l.client.Address().Topic)
}
