package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime/event"
)

const (
	appendRounds = 9
	manyWriters  = 64
	// maxLoneEvents bounds a turn in which each event waits for a sync of its own.
	maxLoneEvents = 1000
)

func benchAppend(r *run) {
	file := must(os.Create(r.path("bare")))
	defer file.Close()
	lone := open(r.ctx, r.options("one-writer"))
	defer finally(lone.Close)
	shared := open(r.ctx, r.options("many-writers"))
	defer finally(shared.Close)
	lone.awaitCompiled()
	shared.awaitCompiled()

	all := r.wholeRounds()
	few := all[:min(len(all), maxLoneEvents*appendRounds)]
	seconds := measure.Interleave(appendRounds,
		bareTurn(file, few), appendTurn(lone, few, appendEach(1)), appendTurn(shared, all, appendEach(manyWriters)))

	one := measure.Row{
		Work: "Durable append, one writer", Figure: roundRate(few, seconds[1]), Unit: measure.PerSecond("events"),
		Peer: "A write and sync loop", PeerFigure: roundRate(few, seconds[0]), Target: measure.AtLeast(0.8),
	}
	many := one
	many.Work, many.Figure = fmt.Sprintf("Durable append, %d writers", manyWriters), roundRate(all, seconds[2])
	many.Target = measure.AtLeast(10)
	r.report(one, many)
}

func benchAppendBatches(r *run) {
	all := slices.Clone(r.wholeRounds())
	for i := range all {
		all[i].ID = cmp.Or(all[i].ID, event.NewID())
	}
	sqlite := r.startPeer("sqlite_append.py", "--file", r.path("append.sqlite"), "--batch", fmt.Sprint(batchEvents))
	defer finally(sqlite.stop)
	sqlite.answer(&sqlite.Name)
	s := open(r.ctx, r.options("batches"))
	defer finally(s.Close)
	s.awaitCompiled()

	seconds := measure.Interleave(appendRounds, insertTurn(sqlite, all), appendTurn(s, all, appendBatches))
	r.report(measure.Row{
		Work: fmt.Sprintf("Durable append, %d events a batch", batchEvents), Figure: roundRate(all, seconds[1]), Unit: measure.PerSecond("events"),
		Peer: sqlite.Name, PeerFigure: roundRate(all, seconds[0]), Target: measure.AtLeast(1.5),
	})
}

// wholeRounds returns as much of the corpus as gives each round the same share.
func (r *run) wholeRounds() []event.Event {
	return r.corpus.Events[:len(r.corpus.Events)/appendRounds*appendRounds]
}

func roundRate(all []event.Event, seconds measure.Samples) float64 {
	return float64(len(all)/appendRounds) / seconds.Median()
}

// appender is a way to store some events.
type appender func(store, []event.Event)

// appendTurn lets the projections finish off the clock.
func appendTurn(s store, all []event.Event, write appender) measure.Turn {
	return func(round int, seconds *measure.Samples) {
		before := s.catchUp()
		events := measure.Share(all, round, appendRounds)
		seconds.Time(func() { write(s, events) })
		stored := s.catchUp().Events - before.Events
		require(stored == uint64(len(events)), "%d events were appended, and %d stored", len(events), stored)
	}
}

func appendBatches(s store, events []event.Event) { s.appendAll(events) }

// appendEach has writers append one event at a time, each waiting for its answer.
func appendEach(writers int) appender {
	return func(s store, events []event.Event) {
		var group errgroup.Group
		var taken atomic.Int64
		for range writers {
			group.Go(func() error {
				for n := taken.Add(1); n <= int64(len(events)); n = taken.Add(1) {
					if _, err := s.Append(s.ctx, "", events[n-1]); err != nil {
						return err
					}
				}
				return nil
			})
		}
		check(group.Wait())
	}
}

// bareTurn writes and syncs one encoded event at a time.
func bareTurn(file *os.File, all []event.Event) measure.Turn {
	return func(round int, seconds *measure.Samples) {
		var records [][]byte
		for _, e := range measure.Share(all, round, appendRounds) {
			records = append(records, must(json.Marshal(e)))
		}
		seconds.Time(func() {
			for _, record := range records {
				must(file.Write(record))
				check(syncData(file))
			}
		})
	}
}

// insertTurn adds the time that peers/sqlite_append.py took by its own clock.
func insertTurn(sqlite *peer, all []event.Event) measure.Turn {
	return func(round int, seconds *measure.Samples) {
		rows := sqliteRows(measure.Share(all, round, appendRounds))
		check(json.NewEncoder(sqlite.input).Encode(rows))
		var answer struct {
			Seconds float64
			Stored  int
		}
		sqlite.answer(&answer)
		sent := (round + 1) * len(rows)
		require(answer.Stored == sent, "SQLite was sent %d events, and stored %d", sent, answer.Stored)
		*seconds = append(*seconds, answer.Seconds)
	}
}

// sqliteRows fit the table of peers/sqlite_append.py.
func sqliteRows(events []event.Event) (rows [][]any) {
	for _, e := range events {
		rows = append(rows, []any{e.ID, e.Type, e.EntityID, time.Now().UnixNano(), string(e.Payload), string(e.Metadata)})
	}
	return rows
}
