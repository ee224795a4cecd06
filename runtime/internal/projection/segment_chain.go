package projection

import (
	"context"
	"iter"
	"runtime"
	"slices"
)

// maxBuilds bounds the segments that one projection makes at once.
const maxBuilds = 4

// segmentChain finds or makes the segments that follow each other from an offset.
type segmentChain struct {
	fold   *fold
	stored []checkpoint
	// at is the end of the last. If the chain breaks off at a gap, through is lowered to the end of that.
	at, through uint64
	// builds are under way, for the ranges that follow each other from at.
	builds []*build
	// cutShort means that a range did not end where it was planned to, so the next are not begun early.
	cutShort bool
}

func (c *segmentChain) all(ctx context.Context) iter.Seq2[*segment, error] {
	return func(yield func(*segment, error) bool) {
		defer c.abandon()
		for c.at < c.through {
			s, err := c.next(ctx)
			if s != nil {
				c.at = s.State.Offset
				c.fold.segments.pass(s)
			}
			if s == nil && err == nil || !yield(s, err) || err != nil {
				return
			}
		}
	}
}

// next returns nil if the fold is to be given events from here.
func (c *segmentChain) next(ctx context.Context) (*segment, error) {
	f, i := c.fold, nextSegment(c.stored, c.at)
	for ; i >= 0 && c.stored[i].after == c.at; i = nextSegment(c.stored, c.at) {
		if c.stored[i].through > c.through && !f.saves {
			return nil, nil
		}
		if s, err := f.readSegment(ctx, c.stored[i]); s != nil || err != nil {
			return s, err
		}
		c.stored = slices.Delete(c.stored, i, i+1)
	}
	end, isGap := c.through, i >= 0 && c.stored[i].after <= c.through
	if isGap {
		end = c.stored[i].after
	}
	s, err := c.make(ctx, end, isGap)
	if s == nil {
		c.through = end
	}
	return s, err
}

// nextSegment picks the longest of the first segments that begin at or after an offset, or returns -1.
func nextSegment(stored []checkpoint, offset uint64) int {
	best := -1
	for i, c := range stored {
		if c.after >= offset && (best < 0 || c.after <= stored[best].after) {
			best = i
		}
	}
	return best
}

// make builds and stores the next segment. It returns nil if the events up to an offset
// are better given to the fold itself, which those of a gap never are.
func (c *segmentChain) make(ctx context.Context, through uint64, isGap bool) (*segment, error) {
	f, least := c.fold, uint64(segmentEvents)
	if c.at == f.segments.open {
		least = leastSavedWork
	}
	backlog, err := f.engine.Log.Count(ctx, f.tenant, c.at, through)
	if err != nil || !f.stores() || backlog < least && !isGap && len(c.builds) == 0 {
		return nil, err
	}
	if err := c.begin(ctx, c.at, through); err != nil {
		return nil, err
	}
	if c.at != f.segments.loaded {
		f.noteUnsaved(f.sealThrough(ctx, c.at))
	}
	b := c.builds[0]
	<-b.done
	c.builds = c.builds[1:]
	if b.err != nil || b.segment.State.Offset == c.at {
		return nil, b.err
	}
	if b.segment.State.Offset != b.end {
		c.cutShort = true
		c.abandon()
	} else if rest, err := f.engine.Log.Count(ctx, f.tenant, b.end, through); err == nil && rest >= leastSavedWork {
		_ = c.begin(ctx, b.end, through) // The next call meets the failure again.
	}
	f.noteUnsaved(f.putSegment(context.WithoutCancel(ctx), b.segment))
	return b.segment, nil
}

// build is a segment in the making.
type build struct {
	end     uint64
	cancel  context.CancelFunc
	done    chan struct{}
	segment *segment
	err     error
}

// begin sets builds going for the ranges after an offset. Only a query that waits gets more than
// one core for that: a rebuild or an upgrade runs beside a version that is answering.
func (c *segmentChain) begin(ctx context.Context, after, through uint64) error {
	f, width := c.fold, 1
	if f.demand.askers.Load() > 0 && !c.cutShort {
		width = min(runtime.GOMAXPROCS(0), maxBuilds)
	}
	for len(c.builds) < width {
		from := after
		if len(c.builds) > 0 {
			from = c.builds[len(c.builds)-1].end
		}
		if from >= through {
			break
		}
		end, err := f.engine.offsetAhead(ctx, f.tenant, from, through, segmentEvents)
		if err != nil {
			return err
		}
		building, cancel := context.WithCancel(ctx)
		b := &build{end: end, cancel: cancel, done: make(chan struct{})}
		c.builds = append(c.builds, b)
		go func() {
			defer close(b.done)
			defer cancel()
			b.segment, b.err = f.build(building, from, through)
		}()
	}
	return nil
}

func (c *segmentChain) abandon() {
	for _, b := range c.builds {
		b.cancel()
	}
	for _, b := range c.builds {
		<-b.done
	}
	c.builds = nil
}
