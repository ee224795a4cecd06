package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func benchAppendBatches(ctx context.Context, r *run) ([]measure.Row, error) {
	all := slices.Clone(r.corpus.Events[:len(r.corpus.Events)/appendRounds*appendRounds])
	for i := range all {
		all[i].ID = cmp.Or(all[i].ID, event.NewID())
	}
	var name string
	var seconds []measure.Samples
	cmd := r.pythonPeer(ctx, "sqlite_append.py", "--file", r.path("append.sqlite"), "--batch", fmt.Sprint(batchEvents))
	err := withProcess(cmd, func(sqlite *process) error {
		if err := sqlite.answer(&name); err != nil {
			return err
		}
		return withStore(ctx, r.options("batches"), func(store *runtime.Store) (err error) {
			if err := awaitCompiled(ctx, store); err != nil {
				return err
			}
			seconds, err = measure.Interleave(appendRounds, insertTurn(sqlite, all), appendTurn(ctx, store, all, appendBatches))
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	count := float64(len(all) / appendRounds)
	return []measure.Row{{
		Work: fmt.Sprintf("Durable append, %d events a batch", batchEvents), Figure: count / seconds[1].Median(), Unit: measure.PerSecond("events"),
		Peer: name, PeerFigure: count / seconds[0].Median(), Target: measure.AtLeast(1.5),
	}}, nil
}

func appendBatches(ctx context.Context, store *runtime.Store, events []event.Event) error {
	for batch := range slices.Chunk(events, batchEvents) {
		if appended, err := store.Append(ctx, "", batch...); err != nil {
			return err
		} else if appended.Appended != len(batch) {
			return fmt.Errorf("%d of %d events were new: give each its own id, or none", appended.Appended, len(batch))
		}
	}
	return nil
}

// insertTurn adds the time that peers/sqlite_append.py took by its own clock.
func insertTurn(sqlite *process, all []event.Event) measure.Turn {
	return func(round int, seconds *measure.Samples) error {
		var rows [][]any
		for _, e := range measure.Share(all, round, appendRounds) {
			rows = append(rows, []any{e.ID, e.Type, e.EntityID, time.Now().UnixNano(), string(e.Payload), string(e.Metadata)})
		}
		if err := json.NewEncoder(sqlite.input).Encode(rows); err != nil {
			return err
		}
		var answer struct {
			Seconds float64
			Stored  int
		}
		err := sqlite.answer(&answer)
		if sent := (round + 1) * len(rows); err == nil && answer.Stored != sent {
			err = fmt.Errorf("SQLite was sent %d events, and stored %d", sent, answer.Stored)
		}
		*seconds = append(*seconds, answer.Seconds)
		return err
	}
}
