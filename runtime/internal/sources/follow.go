package sources

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/internal/source"
)

const (
	// A source is polled at once while it has records, and then ever less often.
	sourcePollBusy, sourcePollIdle = 20 * time.Millisecond, time.Second
	// Positions only save a restart from reading again, so they are written seldom.
	// Among several daemons they are also how the others learn of progress.
	sourceSaveEvery, sourceSaveEveryShared = 30 * time.Second, 5 * time.Second
	sourceSaveAfterRecords                 = 100_000
	// maxSourceLetters stops a source, whose records are safe in its topic meanwhile.
	maxSourceLetters = 10_000
)

var errSourceFull = fmt.Errorf("it has stopped at the limit of %d dead letters: retry or dismiss them", maxSourceLetters)

// sourceFollower admits one topic, in rounds. A round asks where the partitions
// end, and admits a page of each that is behind.
type sourceFollower struct {
	*sourceTopic
	service *Service
	ledger  *sourceLedger

	view atomic.Pointer[sourceView]
	// syncing counts the calls of Sync, for which every partition is followed.
	syncing atomic.Int32
	wake    chan struct{}
	// owedAt is the start of the last Sync to return. What it waited for gets no grace.
	owedAt atomic.Pointer[time.Time]

	// The rest is for the goroutine that runs the rounds.
	topic source.Topic
	// next may be ahead of the ledger, but only by records that are in the log.
	next    []int64
	savedAt time.Time
	surveys []sourceSurvey
}

func (f *sourceFollower) run(ctx context.Context) {
	f.savedAt = time.Now()
	for pause := sourcePollBusy; ctx.Err() == nil; {
		if (!f.service.Background.Lazy || f.syncing.Load() > 0) && f.round(ctx) {
			pause = sourcePollBusy
			continue
		}
		select {
		case <-ctx.Done():
		case <-f.wake:
			pause = sourcePollBusy
		case <-time.After(pause):
			pause = min(2*pause, sourcePollIdle)
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := f.save(last, true); err != nil {
		f.service.Background.Logger.Warn("the next start will read some of a source again", "source", f.name, "error", err)
	}
}

// round reports whether it got further.
func (f *sourceFollower) round(ctx context.Context) (moved bool) {
	survey, shared := sourceSurvey{at: time.Now()}, false
	err := f.align(ctx)
	if err == nil {
		survey.ends, err = f.ends(ctx, len(f.next))
		before, followed := slices.Clone(f.next), make([]bool, len(f.next))
		for p := range followed {
			owned := f.service.Background.Owns(fmt.Sprintf("source:%s:%d", f.name, p))
			followed[p], shared = owned || f.syncing.Load() > 0, shared || !owned
		}
		f.show(survey, shared)
		err = cmp.Or(err, eachPartition(len(f.next), func(p int) error {
			if !followed[p] || survey.ends[p] == unknownEnd {
				return nil
			}
			return f.advance(ctx, p, survey.ends[p])
		}))
		moved = !slices.Equal(before, f.next)
	}
	err = cmp.Or(err, f.save(ctx, false))
	if ctx.Err() == nil {
		f.conclude(survey, err)
	}
	return moved
}

// align takes in the other daemons' progress, new partitions and a new life of the topic.
func (f *sourceFollower) align(ctx context.Context) error {
	if err := f.ledger.refresh(ctx); err != nil {
		return err
	}
	topic, partitions, err := f.identify(ctx)
	if err != nil {
		return err
	}
	if known := f.ledger.topic(); known.ID != topic.ID {
		if err := f.begin(ctx, topic, partitions, known.ID == ""); err != nil {
			return err
		}
	}
	if f.topic != topic {
		f.topic, f.next, f.surveys = topic, nil, nil
	}
	f.next = append(f.next, make([]int64, max(partitions-len(f.next), 0))...)
	for p := range f.next {
		f.next[p] = max(f.next[p], f.ledger.next(p))
	}
	return nil
}

// begin fixes the start in the log, so that "latest" means one thing for good.
func (f *sourceFollower) begin(ctx context.Context, topic source.Topic, partitions int, first bool) (err error) {
	starts := make([]int64, max(partitions, 1))
	if first {
		if starts, err = f.starts(ctx, len(starts)); err != nil {
			return err
		}
	}
	var hadBegun bool
	f.ledger.look(func(state *source.Ledger) { hadBegun = state.Begun(topic.ID) })
	if !hadBegun {
		if err := f.ledger.write(ctx, topic, source.Entry{Begin: starts}); err != nil {
			return err
		}
	}
	if f.ledger.topic().ID != topic.ID {
		return fmt.Errorf("the name %s has gone to another topic since this one had it: give each topic a name of its own", f.name)
	}
	if !first {
		f.service.Background.Logger.Warn("a source's topic was created again, and is read from its start", "source", f.name)
	}
	return nil
}

// advance admits a page of one partition.
func (f *sourceFollower) advance(ctx context.Context, p int, end int64) error {
	from := f.next[p]
	if from == end {
		return nil
	} else if from > end {
		return f.checkTruncation(ctx, p)
	}
	page, err := f.fetch(ctx, f.topic, p, from)
	if err != nil {
		return err
	}
	if page.lost {
		return f.writeLetters(ctx, p, page.next, lostLetter(f.topic, p, from, page.next, lostToRetention))
	}
	for records := range slices.Chunk(page.records, sourceBatchRecords) {
		var full bool
		f.ledger.look(func(state *source.Ledger) { full = len(state.Letters) >= maxSourceLetters })
		if full {
			return errSourceFull
		}
		refusals, err := f.service.admitRecords(ctx, f.sourceTopic, f.topic, records)
		if err != nil {
			return err
		}
		next := records[len(records)-1].Offset + 1
		if letters := source.Letters(f.topic, records, refusals); len(letters) == 0 {
			f.next[p] = next
		} else if err := f.writeLetters(ctx, p, next, letters...); err != nil || f.next[p] != next {
			return err
		}
	}
	f.next[p] = page.next
	return nil
}

// writeLetters writes dead letters together with the position that passes them, so that
// a crash neither loses nor repeats one. If another daemon was first, the
// partition goes on from wherever that one got to.
func (f *sourceFollower) writeLetters(ctx context.Context, p int, next int64, letters ...source.Letter) error {
	move := source.Move{Partition: p, From: f.next[p], Next: next, Letters: letters}
	if err := f.ledger.write(ctx, f.topic, source.Entry{Moves: []source.Move{move}}); err != nil {
		return err
	}
	f.next[p] = max(f.next[p], f.ledger.next(p))
	return nil
}

// checkTruncation looks into a partition that ends before its position. Another
// daemon may only have read further since the survey, so it asks again.
func (f *sourceFollower) checkTruncation(ctx context.Context, p int) error {
	end, err := f.client.End(ctx, p)
	if err != nil || end >= f.next[p] {
		return err
	}
	if now, _, err := f.identify(ctx); err != nil || now != f.topic {
		return err
	}
	var told bool
	f.ledger.look(func(state *source.Ledger) { told = state.Told(p, end, f.next[p]) })
	if told {
		return nil
	}
	move := source.Move{Partition: p, From: f.next[p], Next: f.next[p], Cut: true}
	move.Letters = []source.Letter{lostLetter(f.topic, p, end, f.next[p], lostToTruncation)}
	return f.ledger.write(ctx, f.topic, source.Entry{Moves: []source.Move{move}})
}

// save writes the positions that have moved, if it is time to. An idle source writes nothing.
func (f *sourceFollower) save(ctx context.Context, now bool) error {
	if f.ledger.topic().ID != f.topic.ID {
		return nil
	}
	var moves []source.Move
	var records int64
	for p, next := range f.next {
		if ahead := next - f.ledger.next(p); ahead > 0 {
			moves, records = append(moves, source.Move{Partition: p, Next: next}), records+ahead
		}
	}
	every := sourceSaveEvery
	if f.service.Background.HasPeers() {
		every = sourceSaveEveryShared
	}
	if len(moves) == 0 || !now && records < sourceSaveAfterRecords && time.Since(f.savedAt) < every {
		return nil
	}
	f.savedAt = time.Now()
	return f.ledger.write(ctx, f.topic, source.Entry{Moves: moves})
}
