package projection

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"sync/atomic"
)

// segments is how far a fold's segments go.
type segments struct {
	// loaded is the end of the last that the fold loaded. The next that it makes begins at
	// open, which is the same if that one was full, and else its start. Only
	// the fold's writer, or whoever has waited for it, may use them.
	loaded, open uint64
	// failed means that the plugin could not seal or load one. It is given events from then on.
	failed atomic.Bool
}

// leap advances a fold towards an offset by whole segments, which it loads or else
// makes. It returns the offset through which it must be given events next.
func (f *fold) leap(ctx context.Context, through uint64, progress func()) (uint64, error) {
	backlog, err := f.engine.Log.Count(ctx, f.tenant, f.state.Offset, through)
	if err != nil || f.segments.failed.Load() || f.state.Offset > 0 && backlog < leastSavedWork {
		return through, err
	}
	if f.writing.Load() && backlog < segmentEvents {
		return through, nil
	}
	f.writer.Wait()
	next, err := f.takeSegments(ctx, through, progress)
	if errors.Is(err, errNoSegments) {
		f.giveUpSegments(err)
		return through, nil
	}
	return next, err
}

func (f *fold) takeSegments(ctx context.Context, through uint64, progress func()) (uint64, error) {
	stored, err := f.storedSegments(ctx)
	if err != nil || len(stored) == 0 && through-f.state.Offset < leastSavedWork {
		return through, err
	}
	chain := &segmentChain{fold: f, stored: stored, at: f.state.Offset, through: through}
	for s, err := range ahead(chain.all(ctx)) {
		if err == nil {
			err = f.take(ctx, s)
		}
		if err != nil {
			return 0, err
		}
		progress()
	}
	return chain.through, nil
}

// segmentChain finds or makes the segments that follow each other from an offset.
type segmentChain struct {
	fold   *fold
	stored []checkpoint
	// at is the end of the last. If the chain breaks off at a gap, through is lowered to the end of that.
	at, through uint64
}

func (c *segmentChain) all(ctx context.Context) iter.Seq2[*segment, error] {
	return func(yield func(*segment, error) bool) {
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
	s, err := f.makeSegment(ctx, c.at, end, isGap)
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

// storedSegments lists the segments, once they have been held to the receipts that the fold heeds.
func (f *fold) storedSegments(ctx context.Context) ([]checkpoint, error) {
	stored := f.checkpoints.list()
	if !slices.ContainsFunc(stored, func(c checkpoint) bool { return c.receipt < f.receipt }) {
		return stored, nil
	}
	f.engine.saving.Lock()
	defer f.engine.saving.Unlock()
	err := f.engine.erasureOf(f.tenant).inDir(ctx, f.checkpoints.dir)
	return f.checkpoints.list(), err
}

// readSegment returns nil for one that is bad.
func (f *fold) readSegment(ctx context.Context, c checkpoint) (s *segment, _ error) {
	good, err := f.read(ctx, c, func(ctx context.Context, r io.Reader, c checkpoint) error {
		h, err := readHeader(r)
		if err == nil {
			s, err = readSegment(h, r)
		}
		switch {
		case err != nil:
			return err
		case h.Segment.After != c.after:
			return errOtherHistory
		}
		return f.check(ctx, h, c.after, c.through)
	})
	if !good {
		return nil, err
	}
	return s, nil
}

// makeSegment builds and stores the segment that begins after one offset. It returns nil if the
// events up to another are better given to the fold itself, which those of a gap never are.
func (f *fold) makeSegment(ctx context.Context, at, through uint64, isGap bool) (*segment, error) {
	least := uint64(segmentEvents)
	if at == f.segments.open {
		least = leastSavedWork
	}
	backlog, err := f.engine.Log.Count(ctx, f.tenant, at, through)
	if err != nil || !f.stores() || backlog < least && !isGap {
		return nil, err
	}
	if at != f.segments.loaded {
		f.noteUnsaved(f.sealThrough(ctx, at))
	}
	s, err := f.build(ctx, at, through)
	if err != nil || s.State.Offset == at {
		return nil, err
	}
	f.noteUnsaved(f.putSegment(context.WithoutCancel(ctx), s))
	return s, nil
}

// take moves the fold to the end of a segment that begins where it is.
func (f *fold) take(ctx context.Context, s *segment) error {
	if err := f.gate.Acquire(ctx, maxViews); err != nil {
		return err
	}
	defer f.gate.Release(maxViews)
	if err := f.load(ctx, s); errors.Is(err, errNoSegments) {
		if lost := f.rollBack(ctx); lost != nil {
			return lost
		}
		return err
	} else if err != nil {
		return err
	}
	f.change(func() {
		f.state.extend(&s.State)
		f.saved = f.state.work()
	})
	_, err := io.WriteString(f.output, s.Output)
	return err
}

func (c *segments) pass(s *segment) {
	c.loaded, c.open = s.State.Offset, s.Segment.After
	if s.Segment.Full {
		c.open = c.loaded
	}
}

// sealThrough stores segments for the events that the fold was given itself, by folding them once more.
func (f *fold) sealThrough(ctx context.Context, through uint64) error {
	for c := f.segments; c.loaded < through && !c.failed.Load(); {
		s, err := f.build(ctx, c.open, through)
		if errors.Is(err, errNoSegments) {
			f.giveUpSegments(err)
			return nil
		} else if err != nil || !s.Segment.Full && s.State.Offset <= c.loaded {
			return err
		}
		if err := f.putSegment(context.WithoutCancel(ctx), s); err != nil {
			return err
		}
		c.pass(s)
	}
	return nil
}

// putSegment stores a segment in the place of those that it overlaps.
func (f *fold) putSegment(ctx context.Context, s *segment) error {
	if s.State.isBlank() {
		return nil
	}
	made := s.checkpoint()
	if err := f.put(ctx, made, s.State.reach(), s.write); err != nil {
		return err
	}
	return f.checkpoints.drop(func(c checkpoint) bool { return c != made && c.after < made.through && c.through > made.after })
}

func (f *fold) giveUpSegments(err error) {
	f.segments.failed.Store(true)
	f.note("a restart will fold its events again, since %v", err)
}
