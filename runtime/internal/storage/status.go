package storage

import (
	"slices"
	"time"
)

// LogStatus is the state of a log in Kafka.
type LogStatus struct {
	Topic string `json:"topic"`
	// Partitions is how many the tenants are spread over.
	Partitions int `json:"partitions"`
	// MessageBytes is the topic's limit on a batch of events with their envelopes.
	MessageBytes int64 `json:"message_bytes"`
	// Mirrored describes those that this daemon keeps a copy of.
	Mirrored []PartitionStatus `json:"mirrored"`
	// Warnings say what has changed for the worse in the topic's settings.
	Warnings []string `json:"warnings,omitempty"`
}

// PartitionStatus says how far a daemon has read one partition of the log.
type PartitionStatus struct {
	Partition int `json:"partition"`
	// End is the Kafka offset at which a broker last said that it ends.
	End int64 `json:"end"`
	// Lag counts the records before End that are yet to be read.
	Lag     int64 `json:"lag"`
	Tenants int   `json:"tenants"`
	// Erasures counts those whose records the broker may still have.
	Erasures int `json:"erasures"`
	// Foreign counts other producers' records, which are ignored, since the store was opened.
	Foreign int64 `json:"foreign"`
	// Reason is why the partition cannot be read, or empty.
	Reason string `json:"reason,omitempty"`
}

// Status returns nil for a local log. It asks no broker.
func (l *Log) Status() *LogStatus {
	if l.topic == nil {
		return nil
	}
	status := &LogStatus{Topic: l.Kafka.Address.Topic, Partitions: l.topic.Partitions(), MessageBytes: l.topic.MessageBytes(), Warnings: l.topic.Warnings()}
	for _, p := range l.topic.Status() {
		described := PartitionStatus{Partition: p.Partition, End: p.End, Lag: p.Lag(), Tenants: p.Tenants, Erasures: p.Erasures, Foreign: p.Foreign}
		if p.Trouble != nil {
			described.Reason = p.Trouble.Error()
		}
		status.Mirrored = append(status.Mirrored, described)
	}
	return status
}

// BrokerCopy says whether the broker still has the records of an erasure.
type BrokerCopy struct {
	// Gone means that a read of the topic found none of them, at ConfirmedAt.
	Gone        bool      `json:"gone"`
	ConfirmedAt time.Time `json:"confirmed_at,omitzero"`
	// DueAt is about when the topic's settings have compaction remove them. It is
	// absent until their tombstones are written, and once they are gone.
	DueAt time.Time `json:"due_at,omitzero"`
}

// BrokerCopy describes the receipts at some offsets. It returns nil for a local log.
func (l *Log) BrokerCopy(tenant string, receipts []uint64) *BrokerCopy {
	if l.topic == nil || len(receipts) == 0 {
		return nil
	}
	found := l.topic.Copy(tenant, slices.Max(receipts))
	return &BrokerCopy{Gone: !found.GoneAt.IsZero(), ConfirmedAt: found.GoneAt, DueAt: found.DueAt}
}
