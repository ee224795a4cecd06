package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

// broken returns the error for a topic that no longer holds the log as it was written.
func broken(format string, args ...any) error {
	return refusal{fmt.Errorf("the log is %w: %s", log.ErrDamaged, fmt.Sprintf(format, args...))}
}

func isBroken(err error) bool { return errors.Is(err, log.ErrDamaged) }

func (l *Log) missingStart(number int) error {
	return broken("the start of partition %d of topic %s was deleted, and the rest cannot be judged without it; restore a backup into a new topic",
		number, l.client.Address().Topic)
}

func (l *Log) replaced() error {
	return broken("topic %s is not the one that %s mirrors: it was deleted, recreated or cut short; to start from what it holds now, use an empty data directory",
		l.client.Address().Topic, l.options.Dir)
}

// verify checks that the topic is still the one that the mirror was folded from.
// It runs after every failure, since a topic cannot be replaced without one.
func (p *partition) verify(ctx context.Context) error {
	l := p.log
	found, err := l.originOf(ctx, 0, origin{})
	if err == nil && found == l.origin && p.number != 0 {
		found, err = l.originOf(ctx, p.number, l.origin)
	}
	if err != nil {
		return err
	}
	if found != l.origin {
		return l.replaced()
	}
	position := max(int64(p.anchor.Position)-1, 0)
	fetched, err := l.client.Peek(ctx, p.number, position)
	if err != nil {
		return p.explain(ctx, err)
	}
	// The anchor may have been erased since, but no other record can have its place.
	if p.anchor.ID != "" && len(fetched.Records) > 0 && fetched.Records[0].Offset == position {
		var e event.Event
		if !new(envelopeReader).read(fetched.Records[0].Value, &e) || e.ID != p.anchor.ID {
			return l.replaced()
		}
	}
	if before, _ := p.observe(); before.trouble != nil {
		l.options.Logger.Info("the log's broker answers again", "partition", p.number)
	}
	p.update(func() { p.trouble, p.end = nil, max(p.end, fetched.End) })
	return nil
}

// explain says what became of the topic, if a position is out of its range.
func (p *partition) explain(ctx context.Context, err error) error {
	if !errors.Is(err, broker.ErrOutOfRange) {
		return err
	}
	if start, err := p.log.client.Start(ctx, p.number); err != nil {
		return err
	} else if start > 0 {
		return p.log.missingStart(p.number)
	}
	return p.log.replaced()
}
