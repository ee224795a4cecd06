package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// A pipe's events are stored once it has been quiet for a tick, and at the
// latest after maxHeldTicks.
const (
	pipeTick     = 200 * time.Millisecond
	maxHeldTicks = 10
)

func init() { register("", newAppend) }

func newAppend(a *app) *cobra.Command {
	var skip int
	var redact bool
	cmd := &cobra.Command{
		Use:   "append [FILE]",
		Short: "Store events from a file or stdin",
		Long: `Store events from JSON Lines, pretty-printed objects or a JSON array.

A file of one tenant that fits one batch is stored whole or not at all. A longer
one is stored a batch at a time, and a failure says how to resume.`,
		Example: `  memrt append conversation.jsonl
  echo '{"event_type": "ticket.closed", "entity_id": "T-7", "payload": {"text": "Refunded"}}' | memrt append`,
		GroupID: groupMemory,
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.appendFile(cmd.Context(), append(args, "-")[0], skip, redact)
		},
	}
	cmd.Flags().Var(atLeast(0, &skip), "skip", "pass over the first `N` events, which an earlier run stored")
	cmd.Flags().BoolVar(&redact, "redact", false, "remove <private> spans and credentials before anything is sent or stored")
	return cmd
}

func (a *app) appendFile(ctx context.Context, path string, skip int, redact bool) error {
	in, err := a.open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	memory, err := a.memory(ctx)
	if err != nil {
		return err
	}
	batches := &batcher{memory: memory, tenant: a.tenant, skip: skip}
	stop := a.showProgress(ctx, func(context.Context) ([]runtime.Work, error) {
		if stored := batches.progress.Load(); stored > 0 && !in.terminal {
			return []runtime.Work{{Label: "events stored", Done: stored}}, nil
		}
		return nil, nil
	})
	err = pump(ctx, in, batches, redact)
	stop()
	if err != nil {
		// Not wrapped: an interrupted append must still say what it stored.
		return fmt.Errorf("%s: %s\n%s", in.name, err.Error(), batches.account())
	}
	total := batches.total
	return a.print(total, func(p *printer) {
		line := "Appended " + count(total.Appended, "event")
		if total.Duplicates > 0 {
			line += fmt.Sprintf(" (%d already stored)", total.Duplicates)
		}
		if total.LastOffset > 0 {
			line += fmt.Sprintf(", up to offset %d", total.LastOffset)
		}
		p.linef("%s.", line)
	})
}

var errInterrupted = errors.New("interrupted")

// pump moves every event of the input into the store.
func pump(ctx context.Context, in input, batches *batcher, redact bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	records := readAhead(ctx, in, redact)
	var ticks <-chan time.Time
	if in.stream {
		ticks = time.Tick(pipeTick)
	}
	for quiet := true; ; {
		var err error
		select {
		case <-ctx.Done():
			return errInterrupted
		case <-ticks:
			if batches.heldTicks++; quiet || batches.heldTicks >= maxHeldTicks {
				err = batches.flush(ctx)
			}
			quiet = true
		case next := <-records:
			if errors.Is(next.err, io.EOF) {
				return batches.finish(ctx)
			}
			if quiet, err = false, next.err; err == nil {
				err = batches.add(ctx, next)
			}
		}
		if err != nil {
			return err
		}
	}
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
