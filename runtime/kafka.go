package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// KafkaOptions keep the log in a Kafka topic.
type KafkaOptions struct{}

// LogStatus is the state of a log in Kafka.
type LogStatus struct{}

func (s *Store) openKafka(context.Context, vfs.FS) (log.Log, error) {
	return nil, fail(ErrInvalid, "this build has no Kafka log")
}

// logCaveat says why a tenant's log may be behind its topic, or is empty.
func (s *Store) logCaveat(string) string { return "" }

// logStatus returns nil for a local log.
func (s *Store) logStatus(context.Context) (*LogStatus, error) { return nil, nil }

// BrokerCopy says whether the broker still has the records of an erasure.
type BrokerCopy struct{}

// brokerCopy describes the receipts at some offsets. It returns nil for a local log.
func (s *Store) brokerCopy(context.Context, string, []uint64) (*BrokerCopy, error) { return nil, nil }
