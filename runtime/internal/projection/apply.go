package projection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/sdk/abi"
)

// guest is an instance, or a view of one.
type guest interface {
	Call(ctx context.Context, export string, request []byte, fuel uint64) ([]byte, error)
}

// send gives records to a guest. It returns how many were folded, and why the
// next was not.
func (f *fold) send(ctx context.Context, to guest, records []byte, count int) (int, error) {
	request := abi.AppendSection(make([]byte, 0, len(records)+8), abi.TagEvents, records)
	reply, err := to.Call(ctx, abi.ExportApply, request, fuelFor(len(request), f.instance))
	if err != nil {
		return 0, err
	}
	folded, err := bind.ApplyReply(reply, count)
	return folded, asFault(err)
}

// apply sends entries in one call, and returns how many of them have an outcome.
// If the plugin traps and it is not known on which, none are, and the fold
// turns careful.
func (f *fold) apply(ctx context.Context, b *batch, entries []entry) (done int, err error) {
	records, count := b.recordsOf(entries)
	if count == 0 {
		f.record(b, entries, 0)
		return len(entries), nil
	}
	if err := f.start(ctx); err != nil {
		return 0, err
	}
	// A cancelled call would spoil the instance, and fuel bounds it anyway.
	before := f.instance.FuelUsed()
	folded, failure := f.send(context.WithoutCancel(ctx), f.instance, records, count)
	fuel := f.instance.FuelUsed() - before
	if failure == nil {
		f.record(b, entries, fuel)
		return len(entries), nil
	}
	kind, reason := blame(failure)
	if kind != KindRejected {
		if err := f.rollBack(ctx); err != nil || kind == "" {
			return 0, errors.Join(failure, err)
		}
		if count > 1 || f.state.Halt != nil {
			return 0, nil
		}
	}
	culprit := nthFit(entries, folded)
	entries[culprit].markDead(kind, "", reason)
	f.record(b, entries[:culprit+1], fuel)
	return culprit + 1, nil
}

// nthFit returns the index of the entry that holds record n, from zero.
func nthFit(entries []entry, n int) int {
	for i := range entries {
		if entries[i].fits {
			if n == 0 {
				return i
			}
			n--
		}
	}
	panic("projection: fewer records than were sent")
}

// applyCarefully is apply for a plugin that has trapped before. A rollback
// replays from a checkpoint, which many traps would make quadratic. So each
// event is first tried on a view, where a trap costs nothing, and the instance
// then gets the very same calls for those that were safe.
func (f *fold) applyCarefully(ctx context.Context, b *batch, entries []entry) (done int, err error) {
	safe, failure := f.probe(ctx, b, entries)
	kind, reason := blame(failure)
	if failure != nil && kind == "" {
		return 0, failure
	}
	for ; done < safe && f.state.Halt == nil; done++ {
		if _, err := f.apply(ctx, b, entries[done:done+1]); err != nil {
			return done, err
		}
	}
	if failure == nil || f.state.Halt != nil {
		return done, nil
	}
	entries[safe].markDead(kind, "", reason)
	fmt.Fprintf(f.output, "%s\n", entries[safe].letter)
	f.record(b, entries[safe:safe+1], 0)
	return safe + 1, nil
}

// probe returns how many entries pass before one stops the plugin, and its fault.
// It stops early with no fault if they are slow, so that queries get a turn.
func (f *fold) probe(ctx context.Context, b *batch, entries []entry) (int, error) {
	if err := f.start(ctx); err != nil {
		return 0, fmt.Errorf("%v", err) //nolint:errorlint // A fault at the start must not be blamed on an event.
	}
	view, err := f.instance.View(ctx)
	if err != nil {
		return 0, err
	}
	defer view.Release()
	const turn = 20 * time.Millisecond
	start := time.Now()
	for i := range entries {
		if i > 0 && time.Since(start) > turn {
			return i, nil
		}
		if records, count := b.recordsOf(entries[i : i+1]); count > 0 {
			_, err := f.send(ctx, view, records, count)
			if kind, _ := blame(err); err != nil && kind != KindRejected {
				return i, err
			}
		}
	}
	return len(entries), nil
}

// rollBack replaces a spoilt instance with one replayed to the same offset.
func (f *fold) rollBack(ctx context.Context) error {
	f.close()
	defer f.output.mute()()
	spec := f.foldSpec
	spec.saves = false
	replay, err := spec.open(ctx, f.state.Offset)
	if err != nil {
		return err
	}
	if err := replay.advance(ctx, f.state.Offset, func() {}); err != nil {
		replay.close()
		return err
	}
	f.change(func() {
		replay.state.Seen = f.state.Seen
		f.instance, f.state, f.lost = replay.instance, replay.state, false
		f.state.Careful, f.saved = true, min(f.saved, f.state.work())
	})
	return nil
}

// record notes the outcome of entries, and stops at a dead letter that halts.
func (f *fold) record(b *batch, entries []entry, fuel uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := &f.state
	s.Fuel += fuel
	for i := range entries {
		e := &entries[i]
		tally := &s.Tallies[e.read.Index]
		if e.misfit != nil && tally.FirstMisfit == nil {
			tally.FirstMisfit = e.describe(KindMismatch, e.misfit.Path, e.misfit.Error())
		}
		switch {
		case e.letter != nil && f.halts(e.letter):
			s.Halt = e.letter
			return
		case e.letter != nil:
			f.pass(e.letter)
		case e.fits:
			s.Folded, s.First = s.Folded+1, cmp.Or(s.First, e.offset)
			s.RecordBytes += uint64(e.record.end - e.record.start)
		}
		s.Offset = e.offset
		tally.Events++
		if e.read.Watches() {
			s.setMet(e.read.Index, s.met(e.read.Index).after(e))
		}
		if e.fits {
			tally.Fit.mark(tally.Events)
			tally.makeFields(len(e.read.Fields))
			for _, field := range b.present[e.present.start:e.present.end] {
				tally.Fields[field].mark(tally.Fit.Count)
			}
		}
	}
}

func (f *fold) pass(letter *Letter) {
	s := &f.state
	s.Passed++
	s.Letters = append(s.Letters, *letter)
	if !f.lenient {
		s.trimLetters()
	}
	if letter.Kind == KindSkipped {
		s.Skipped = append(s.Skipped, letter.Offset)
	}
}
