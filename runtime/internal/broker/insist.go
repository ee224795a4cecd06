package broker

import (
	"context"
	"errors"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// insistFor covers an election, and the making of a topic.
const insistFor = 15 * time.Second

// Insist repeats a request for a while, so long as a broker answers that it is too early.
// It does not wait for a broker that is down.
func Insist(ctx context.Context, request func() error) error {
	began := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := request()
		if !tooEarly(err) || time.Since(began) > insistFor {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func tooEarly(err error) bool {
	if code, answered := errors.AsType[kafkago.Error](err); answered {
		return code.Temporary() || code == kafkago.ConcurrentTransactions
	}
	// The transport routes by metadata that may be older than the topic.
	return errors.Is(err, protocol.ErrNoTopic) || errors.Is(err, protocol.ErrNoPartition) || errors.Is(err, protocol.ErrNoLeader)
}
