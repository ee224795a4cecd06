package sources

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/runtime/internal/source"
)

const (
	lostToRetention  = "the broker deleted these offsets, by retention or on request, before they were known to be admitted"
	lostToTruncation = "the partition lost these offsets after they were read, so records that it stores there anew are not admitted"
	lostToCompaction = "the topic went unread for longer than its delete.retention.ms, and compaction may have removed deletes meanwhile: " +
		"`memrt source retry %s` finds the keys that are gone, and admits their deletes"
	// settingsLast is how long a topic's settings are taken to stay the same.
	settingsLast = time.Minute
)

func lostLetter(topic source.Topic, partition int, from, next int64, reason string) source.Letter {
	return source.Letter{
		TopicID: topic.ID, Partition: partition, Offset: from, Last: next - 1,
		Records: uint64(next - from), Kind: source.KindLost, Reason: reason,
	}
}

// cleanup is how a topic's old records are removed.
type cleanup struct {
	// keepsDeletes is how long a tombstone outlives the records that it deletes.
	keepsDeletes time.Duration
	// expires means that records go by age or size too.
	expires bool
	readAt  time.Time
}

func (t *sourceTopic) readCleanup(ctx context.Context) (cleanup, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	settings, err := t.client.Settings(ctx)
	if errors.Is(err, kafkago.TopicAuthorizationFailed) {
		// The right to read a topic does not include its settings. Kafka's default is a day.
		return cleanup{keepsDeletes: 24 * time.Hour, expires: true, readAt: time.Now()}, nil
	} else if err != nil {
		return cleanup{}, err
	}
	ms, err := strconv.ParseInt(settings["delete.retention.ms"], 10, 64)
	if err != nil {
		return cleanup{}, fmt.Errorf("the topic's delete.retention.ms: %w", err)
	}
	const centuryMs = 100 * 365 * 24 * 60 * 60 * 1000
	return cleanup{time.Duration(min(ms, centuryMs)) * time.Millisecond, strings.Contains(settings["cleanup.policy"], "delete"), time.Now()}, nil
}

// gapIn returns a letter for the records that a page lacks, unless compaction has only
// removed what later records replace. A tombstone that is unread was written since the
// source was last current, so none is gone until that is longer ago than they are kept.
func (f *sourceFollower) gapIn(ctx context.Context, topic source.Topic, partition int, from int64, page sourcePage) (_ *source.Letter, err error) {
	if page.lost {
		return new(lostLetter(topic, partition, from, page.next, lostToRetention)), nil
	}
	if page.compacted == 0 || !f.mapping.ReadsDeletes() {
		return nil, nil
	}
	var readNothing bool
	f.ledger.look(func(state *source.Ledger) {
		readNothing = from == state.FirstOf(partition) && state.Reread.Number == 0
	})
	if readNothing || f.ledger.hasOpen(source.KindCompacted, topic, partition) {
		return nil, nil
	}
	if time.Since(f.cleanup.readAt) > settingsLast {
		if f.cleanup, err = f.readCleanup(ctx); err != nil {
			return nil, err
		}
	}
	if time.Since(f.currentAt()) < f.cleanup.keepsDeletes {
		return nil, nil
	}
	letter := lostLetter(topic, partition, from, page.next, fmt.Sprintf(lostToCompaction, f.name))
	letter.Kind, letter.Records = source.KindCompacted, uint64(page.compacted)
	return &letter, nil
}

// checkTruncation looks into a partition that ends before its position. Another
// daemon may only have read further since the survey, so it asks again.
func (f *sourceFollower) checkTruncation(ctx context.Context, p int) error {
	end, err := f.client.End(ctx, p)
	if err != nil || end >= f.next[p] {
		return err
	}
	if now, _, err := f.identify(ctx); err != nil || now != f.reading.topic {
		return err
	}
	var told bool
	f.ledger.look(func(state *source.Ledger) { told = state.Told(p, end, f.next[p]) })
	if told {
		return nil
	}
	letters := []source.Letter{lostLetter(f.reading.topic, p, end, f.next[p], lostToTruncation)}
	f.logGaps(letters)
	return f.write(ctx, source.Entry{Moves: []source.Move{{Partition: p, From: f.next[p], Next: f.next[p], Cut: true, Letters: letters}}})
}

func (f *sourceFollower) logGaps(letters []source.Letter) {
	for _, l := range letters {
		message := "a source has lost records"
		if l.Kind == source.KindLate {
			message = "a source has stored records out of order"
		}
		f.service.Background.Logger.Warn(message, "source", f.name, "partition", l.Partition,
			"first_offset", l.Offset, "last_offset", l.Last, "reason", l.Reason)
	}
}
