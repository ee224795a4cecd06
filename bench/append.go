package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

const (
	appendRounds = 9
	manyWriters  = 64
	// maxLoneEvents bounds a turn in which each event waits for a sync of its own.
	maxLoneEvents = 1000
)

func benchAppend(ctx context.Context, r *run) ([]measure.Row, error) {
	file, err := os.Create(r.path("bare"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	all := r.corpus.Events[:len(r.corpus.Events)/appendRounds*appendRounds]
	few := all[:min(len(all), maxLoneEvents*appendRounds)]
	var seconds []measure.Samples
	err = withStore(ctx, r.options("one-writer"), func(one *runtime.Store) error {
		return withStore(ctx, r.options("many-writers"), func(many *runtime.Store) (err error) {
			if err := errors.Join(awaitCompiled(ctx, one), awaitCompiled(ctx, many)); err != nil {
				return err
			}
			seconds, err = measure.Interleave(appendRounds,
				bareTurn(file, few), appendTurn(ctx, one, few, appendEach(1)), appendTurn(ctx, many, all, appendEach(manyWriters)))
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	rate := func(events []event.Event, s measure.Samples) float64 {
		return float64(len(events)/appendRounds) / s.Median()
	}
	one := measure.Row{
		Work: "Durable append, one writer", Figure: rate(few, seconds[1]), Unit: measure.PerSecond("events"),
		Peer: "A write and sync loop", PeerFigure: rate(few, seconds[0]), Target: measure.AtLeast(0.8),
	}
	many := one
	many.Work, many.Figure = fmt.Sprintf("Durable append, %d writers", manyWriters), rate(all, seconds[2])
	many.Target = measure.AtLeast(10)
	return []measure.Row{one, many}, nil
}

// appender is a way to store some events.
type appender func(context.Context, *runtime.Store, []event.Event) error

// appendTurn lets the projections finish off the clock.
func appendTurn(ctx context.Context, store *runtime.Store, all []event.Event, write appender) measure.Turn {
	return func(round int, seconds *measure.Samples) error {
		before, err := settle(ctx, store)
		if err != nil {
			return err
		}
		events := measure.Share(all, round, appendRounds)
		if err := seconds.Time(func() error { return write(ctx, store, events) }); err != nil {
			return err
		}
		after, err := settle(ctx, store)
		if stored := after.Events - before.Events; err == nil && stored != uint64(len(events)) {
			err = fmt.Errorf("%d events were appended, and %d stored", len(events), stored)
		}
		return err
	}
}

// appendEach has writers append one event at a time, each waiting for its answer.
func appendEach(writers int) appender {
	return func(ctx context.Context, store *runtime.Store, events []event.Event) error {
		var group errgroup.Group
		var taken atomic.Int64
		for range writers {
			group.Go(func() error {
				for n := taken.Add(1); n <= int64(len(events)); n = taken.Add(1) {
					if _, err := store.Append(ctx, "", events[n-1]); err != nil {
						return err
					}
				}
				return nil
			})
		}
		return group.Wait()
	}
}

// bareTurn writes and syncs one encoded event at a time.
func bareTurn(file *os.File, all []event.Event) measure.Turn {
	return func(round int, seconds *measure.Samples) error {
		var records [][]byte
		for _, e := range measure.Share(all, round, appendRounds) {
			record, err := json.Marshal(e)
			if err != nil {
				return err
			}
			records = append(records, record)
		}
		return seconds.Time(func() error {
			for _, record := range records {
				if _, err := file.Write(record); err != nil {
					return err
				}
				if err := syncData(file); err != nil {
					return err
				}
			}
			return nil
		})
	}
}
