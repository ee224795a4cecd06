package main

import (
	"bufio"
	"context"
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

const (
	pageEvents = 2000
	// followWait is how long one request waits for the next event.
	followWait = 30 * time.Second
)

// listing is one run of the events command.
type listing struct {
	request       runtime.EventsRequest
	id            string
	limit         int
	follow, table bool
	printed       int
	// warned is the last reason given for a partial page.
	warned string
}

func newEvents(a *app) *cobra.Command {
	l := &listing{limit: math.MaxInt}
	cmd := &cobra.Command{
		Use:   "events",
		Short: "Print the log as JSON Lines, which append reads back",
		Example: `  memrt events --type 'prime.*' --since 2024-05-08 --table
  memrt events --follow --entity agent:support-17:user:42
  memrt events | memrt append --data /path/to/copy`,
		Annotations: annotations(readsStore),
		RunE:        func(cmd *cobra.Command, _ []string) error { return l.run(cmd.Context(), a) },
	}
	flags := cmd.Flags()
	flags.Var(nonEmpty(&l.request.EntityID), "entity", "only the events of the entity `E`")
	flags.Var(each(&l.request.Types), "type", "only events of type `T`, or of a prefix such as 'prime.*'; repeatable")
	addPeriod(cmd, &l.request.Since, &l.request.Until)
	addAsOf(cmd, &l.request.AsOf)
	flags.Var(nonEmpty(&l.id), "id", "only the event of this `ID`")
	flags.Var(atLeast(1, &l.limit), "limit", "stop after `N` events")
	flags.BoolVar(&l.request.Reverse, "reverse", false, "print the newest first")
	flags.BoolVarP(&l.follow, "follow", "f", false, "go on printing events as they are stored")
	flags.BoolVar(&l.table, "table", false, "print a table for people to read")
	cmd.MarkFlagsMutuallyExclusive("follow", "reverse")
	cmd.MarkFlagsMutuallyExclusive("follow", "as-of")
	for _, filter := range []string{"entity", "type", "since", "until", "as-of", "follow"} {
		cmd.MarkFlagsMutuallyExclusive("id", filter)
	}
	return cmd
}

func (l *listing) run(ctx context.Context, a *app) error {
	if l.table && a.json {
		return usagef("give --table or --json, not both")
	}
	memory, err := a.memory(ctx)
	if err != nil {
		return err
	}
	if l.id != "" {
		e, err := memory.Event(ctx, a.tenant, l.id)
		if errors.Is(err, runtime.ErrNotFound) {
			// Only a whole id fetches an event, so that a program can ask whether one is stored.
			var x runtime.Expanded
			x, err = memory.Expand(ctx, runtime.ExpandRequest{Tenant: a.tenant, ID: l.id})
			e = x.Event
		}
		if err != nil {
			return err
		}
		return l.print(a, []event.Event{e})
	}
	l.request.Tenant = a.tenant
	err = l.printPages(ctx, a, memory)
	if l.follow && ctx.Err() != nil {
		return nil // Ctrl-C is how following ends.
	}
	if err == nil && l.printed == 0 && l.table {
		a.notes.linef("No events.")
	}
	return err
}

func (l *listing) printPages(ctx context.Context, a *app, memory owner.Memory) error {
	if l.follow {
		l.request.Wait = followWait
	} else if err := l.fixEnd(ctx, a, memory); err != nil {
		return err
	}
	for more := true; more && l.printed < l.limit; {
		l.request.Limit = min(pageEvents, l.limit-l.printed)
		page, err := memory.Events(ctx, l.request)
		if err != nil {
			return err
		}
		l.warnOf(a, page)
		if err := l.print(a, page.Events); err != nil {
			return err
		}
		l.request.Cursor, more = page.Cursor, page.More || l.follow
	}
	return nil
}

// fixEnd leaves out what is written from now on, or a listing that is piped
// back into the store would never end.
func (l *listing) fixEnd(ctx context.Context, a *app, memory owner.Memory) error {
	if !l.request.AsOf.IsZero() || l.request.Reverse {
		return nil
	}
	last := l.request
	last.Reverse, last.Limit = true, 1
	page, err := memory.Events(ctx, last)
	l.warnOf(a, page)
	if len(page.Events) > 0 {
		l.request.AsOf = runtime.AsOfOffset(page.Events[0].Offset)
	}
	return err
}

func (l *listing) warnOf(a *app, page runtime.EventsPage) {
	if page.Reason != "" && l.warned == "" {
		a.warn("the listing is partial: " + page.Reason)
	}
	l.warned = page.Reason
}

func (l *listing) print(a *app, events []event.Event) error {
	buffer := bufio.NewWriter(a.stdout)
	p := newPrinter(buffer, a.out.terminal)
	if l.table {
		printEventTable(p, events, l.printed == 0)
	} else {
		for _, e := range events {
			if err := p.json(e); err != nil {
				return err
			}
		}
	}
	l.printed += len(events)
	return buffer.Flush()
}

func printEventTable(p *printer, events []event.Event, first bool) {
	var header []string
	if first && len(events) > 0 {
		header = []string{"OFFSET", "TIME", "TYPE", "ENTITY", "PAYLOAD"}
	}
	var rows [][]any
	for _, e := range events {
		rows = append(rows, []any{e.Offset, moment(e.Timestamp), accent(clip(e.Type, 40)), clip(e.EntityID, 40), clip(string(e.Payload), 80)})
	}
	p.table(header, rows)
}
