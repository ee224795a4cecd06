package sources

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
)

// turn is one source's part in a round.
type turn struct {
	*sourceFollower
	at time.Time
	// following means that this daemon reads the records, and shared that they are another's to read.
	following, shared bool
	// passedOver means that the source has failed for too long to be waited for.
	passedOver bool
	// delayed means that it has not been current for as long, so the others may have got ahead.
	delayed bool
	// ends is how far each partition can be read, and goals how far the round is to get.
	ends, goals []int64
	moved       bool

	// mu guards the rest, as a round reads and admits at once.
	mu  sync.Mutex
	err error
	// wasted is how long the failure took.
	wasted time.Duration
}

// fail notes the failure, if there is one, of a step that began at some time.
func (t *turn) fail(err error, began time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil && err != nil {
		t.err, t.wasted = err, time.Since(began)
	}
}

// holdsUp reports whether the other partitions and sources must wait for this one.
func (t *turn) holdsUp() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err != nil && !t.passedOver && !errors.Is(t.err, errSourceFull)
}

// survey asks where the partitions end. One that does not answer leaves the others to be read.
func (t *turn) survey(ctx context.Context) {
	at := time.Now()
	t.ends = nil
	if err := t.align(ctx); err != nil {
		t.fail(err, at)
		return
	}
	ends, owed, err := t.findEnds(ctx)
	t.show(sourceSurvey{at, owed}, lagBehind(ends, owed), t.shared)
	t.ends = ends
	if !t.following {
		clear(t.cursors)
		t.fail(err, at)
		return
	}
	for p, end := range ends {
		if end != broker.UnknownEnd && end < t.next[p] {
			err = cmp.Or(err, t.checkTruncation(ctx, p))
		}
	}
	if lagBehind(t.next, ends) > 0 && t.isFull() {
		t.ends, err = nil, errSourceFull
	}
	t.fail(err, at)
}

// findEnds returns how far each partition can be read, and how far it must be for no committed
// record to be missing. The two differ where an open transaction hides some.
func (f *sourceFollower) findEnds(ctx context.Context) (ends, owed []int64, _ error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	written, errWritten := f.client.HighWatermarks(ctx, len(f.next))
	ends, err := f.client.Ends(ctx, len(f.next))
	owed = slices.Clone(ends)
	return ends, owed, cmp.Or(err, errWritten, eachPartition(len(ends), func(p int) error {
		if written[p] == broker.UnknownEnd {
			owed[p] = broker.UnknownEnd
		}
		if ends[p] == broker.UnknownEnd || written[p] <= ends[p] {
			return nil
		}
		hides, err := f.transactions[p].Hides(ctx, f.client, p, ends[p], written[p])
		if hides || err != nil {
			owed[p] = written[p]
		}
		return err
	}))
}

// finish records how far the source has got, and publishes that.
func (t *turn) finish(ctx context.Context, handedOver bool) {
	began := time.Now()
	if t.following && t.err == nil {
		t.fail(t.finishReread(ctx), began)
	}
	if t.following || handedOver {
		t.fail(cmp.Or(t.save(ctx, handedOver), t.announce(ctx)), began)
	}
	if ctx.Err() == nil {
		t.conclude(t.at, t.err)
	}
}
