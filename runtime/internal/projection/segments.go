package projection

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	for s, err := range ahead(chain.all(ctx), f.demand) {
		if err == nil {
			err = f.take(ctx, s)
			s.release()
		}
		if err != nil {
			return 0, err
		}
		progress()
	}
	return chain.through, nil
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

// take moves the fold to the end of a segment that begins where it is.
func (f *fold) take(ctx context.Context, s *segment) error {
	if !f.state.agreesWith(&s.State) {
		return fmt.Errorf("%w, which passes over events of a type that had fitted before it", errNoSegments)
	}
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
