package sources

import (
	"context"
	"encoding/json"
	"time"

	"github.com/memrt/memrt/runtime/internal/source"
)

const (
	// Positions in the log only save a crash from reading again, and stay for good. So
	// they are written seldom: at a stop, after many records, and ever more rarely by the clock.
	sourceSaveAfterRecords           = 100_000
	sourceSaveFirst, sourceSaveEvery = 30 * time.Second, time.Hour
	// sourceAnnounceEvery spaces the notices by which other daemons learn of progress.
	sourceAnnounceEvery = 5 * time.Second
	noticeFormat        = 1
)

// save writes the positions that have moved, if it is time to. An idle source writes nothing.
func (f *sourceFollower) save(ctx context.Context, now bool) error {
	moves, records := f.unsaved()
	due := time.Since(f.savedAt) >= f.saveAfter
	if len(moves) == 0 || !now && !due && records < sourceSaveAfterRecords {
		return nil
	}
	f.savedAt = time.Now()
	if due {
		f.saveAfter = min(4*f.saveAfter, sourceSaveEvery)
	}
	return f.write(ctx, source.Entry{Moves: moves})
}

// unsaved returns the positions that are ahead of the ledger, and by how much.
func (f *sourceFollower) unsaved() (moves []source.Move, records int64) {
	f.ledger.look(func(state *source.Ledger) {
		if !f.reading.isOf(state) {
			return
		}
		for p, next := range f.next {
			if ahead := next - state.Next[p]; ahead > 0 {
				moves, records = append(moves, source.Move{Partition: p, Next: next}), records+ahead
			}
		}
	})
	return moves, records
}

// notice is how far a daemon has got. Each takes the place of the last, so they do not add up.
type notice struct {
	Format  int     `json:"format"`
	TopicID string  `json:"topic_id"`
	Rereads int     `json:"rereads"`
	Next    []int64 `json:"next"`
}

// announce repeats itself until the ledger says as much, for the daemons that have started since.
func (f *sourceFollower) announce(ctx context.Context) error {
	if !f.service.Background.HasPeers() || time.Since(f.announcedAt) < sourceAnnounceEvery {
		return nil
	}
	if moves, _ := f.unsaved(); len(moves) == 0 {
		return nil
	}
	f.announcedAt = time.Now()
	value, err := json.Marshal(notice{noticeFormat, f.reading.topic.ID, f.reading.reread.Number, f.next})
	if err != nil {
		return err
	}
	return f.service.Log.Announce(ctx, source.Entity(f.name), value)
}

// announced returns the positions that a daemon last announced for the present reading.
func (f *sourceFollower) announced() []int64 {
	var n notice
	if json.Unmarshal(f.service.Log.Notice(source.Entity(f.name)), &n) != nil ||
		n.Format != noticeFormat || n.TopicID != f.reading.topic.ID || n.Rereads != f.reading.reread.Number {
		return nil
	}
	return n.Next
}
