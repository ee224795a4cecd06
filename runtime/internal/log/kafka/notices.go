package kafka

import (
	"bytes"
	"context"
	"slices"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

// A notice is a tick with a key and a value of its own. Compaction keeps the last
// of a name, and no mirror stores it, so notices do not make the log grow.
const noticePrefix = "notice:"

// Announce tells the daemons that are running something that is soon outdated.
func (l *Log) Announce(ctx context.Context, name string, value []byte) error {
	notice := l.origin.records(plainFormat, kindTick, newBatchID(), noBasis, value)
	notice[0].Key = []byte(noticePrefix + name)
	_, err := l.client.Produce(ctx, l.PartitionOf(log.SystemTenant), notice)
	return err
}

// Notice returns the last announcement of a name that this process has read, or nil.
func (l *Log) Notice(name string) []byte {
	value, _ := l.notices.Load(name)
	notice, _ := value.([]byte)
	return notice
}

func (l *Log) foldTick(r *broker.Record) {
	if name, isNotice := bytes.CutPrefix(r.Key, []byte(noticePrefix)); isNotice {
		l.notices.Store(string(name), slices.Clone(r.Value))
	}
}
