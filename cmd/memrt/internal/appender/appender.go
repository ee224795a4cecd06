// Package appender stores a stream of events in atomic batches, and keeps account of
// what is stored, so that a run that fails can be resumed.
//
// It imports runtime, runtime/event and runtime/owner.
package appender

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// A pipe's events are stored once it has been quiet for a tick, and at the
// latest after maxHeldTicks.
const (
	pipeTick     = 200 * time.Millisecond
	maxHeldTicks = 10
)

var errInterrupted = errors.New("interrupted")

// Appender is one run over one input.
type Appender struct {
	Memory owner.Memory
	// Tenant is empty if the events say which theirs is.
	Tenant string
	// Skip counts the input's first events, which are passed over.
	Skip   int
	Redact bool
	// Pipe means that the input may pause before it ends.
	Pipe bool

	held      []heldRecord
	heldBytes int
	heldTicks int
	outcome   Outcome
	stored    atomic.Uint64
}

// Outcome says how far a run has got.
type Outcome struct {
	Total runtime.Appended
	// Done counts the input's first events, all of which are stored or were
	// skipped. DoneLine is where the last of them begins.
	Done, DoneLine int
	// Later counts the stored events that come after one that is not.
	Later int
	// DoubtLines are those of a batch that failed with no verdict from the store.
	DoubtLines []int
}

// Stored counts the events that the store has taken. It may be called during [Appender.Run].
func (a *Appender) Stored() uint64 { return a.stored.Load() }

// Run moves every event of the input into the store. The outcome holds after a failure too.
func (a *Appender) Run(ctx context.Context, in io.Reader) (Outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	records := readAhead(ctx, in, a.Redact)
	var ticks <-chan time.Time
	if a.Pipe {
		ticks = time.Tick(pipeTick)
	}
	var err error
	for quiet, ended := true, false; err == nil && !ended; {
		select {
		case <-ctx.Done():
			err = errInterrupted
		case <-ticks:
			a.heldTicks++
			if quiet || a.heldTicks >= maxHeldTicks {
				err = a.flush(ctx)
			}
			quiet = true
		case next := <-records:
			quiet, ended = false, errors.Is(next.err, io.EOF)
			if ended {
				err = a.flush(ctx)
			} else {
				err = a.add(ctx, next)
			}
		}
	}
	return a.outcome, err
}

// record is an event of the input, or the error that ends the input.
type record struct {
	event event.Event
	line  int
	err   error
}

// readAhead reads apart from its caller, who can then notice a pause or Ctrl-C.
func readAhead(ctx context.Context, in io.Reader, redact bool) <-chan record {
	const aheadEvents = 16
	records := make(chan record, aheadEvents)
	go func() {
		for reader := event.NewReader(in); ; {
			e, err := readEvent(reader)
			if err == nil && redact {
				if err = runtime.Redact(&e); err != nil {
					err = fmt.Errorf("line %d: %w", reader.Line(), err)
				}
			}
			select {
			case records <- record{e, reader.Line(), err}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return records
}

// readEvent returns the next event in the form that is stored.
func readEvent(reader *event.Reader) (event.Event, error) {
	e, err := reader.Read()
	if err != nil {
		return e, err
	}
	if err := e.Normalize(); err != nil {
		return e, &event.LineError{Line: reader.Line(), Err: err}
	}
	return e, nil
}

// ReadBatch reads an input whose events must fit one request. Its errors call it by name.
func ReadBatch(name string, in io.Reader) (events []event.Event, _ error) {
	for reader, sizeBytes := event.NewReader(in), 0; ; {
		e, err := readEvent(reader)
		sizeBytes += e.Size()
		switch {
		case errors.Is(err, io.EOF) && len(events) == 0:
			return nil, fmt.Errorf("%s has no events", name)
		case errors.Is(err, io.EOF):
			return events, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w", name, err)
		case len(events) == event.MaxBatchEvents || sizeBytes > event.MaxBatchBytes:
			return nil, fmt.Errorf("%s is past the limit of %d events or %d MiB: take a sample with 'memrt contract record'",
				name, event.MaxBatchEvents, event.MaxBatchBytes>>20)
		}
		events = append(events, e)
	}
}
