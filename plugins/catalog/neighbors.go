package main

import (
	"fmt"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/argument"
)

const maxOffsets = 10_000

var windowRange = argument.Range{Name: "window", Min: 0, Max: 100, Default: 1}

type neighborsArguments struct {
	Offsets []uint64 `json:"offsets"`
	Window  *int     `json:"window,omitempty" doc:"The most events to give on each side; 1 by default."`
}

// neighborsResult has one item in each list for each offset asked about.
type neighborsResult struct {
	Timestamps []int64    `json:"timestamps" doc:"Milliseconds since 1970."`
	Threads    []uint32   `json:"threads" doc:"Equal for the same entity, session_id and project, and 0 if the offset has no recall text."`
	Speakers   []uint32   `json:"speakers" doc:"Equal for the same speaker, and 0 if the event is not a message."`
	Sessions   []uint32   `json:"sessions" doc:"Equal for the same session_id, and 0 if the event has none."`
	Before     [][]uint64 `json:"before" doc:"Live offsets earlier in the thread, nearest first."`
	After      [][]uint64 `json:"after" doc:"Live offsets later in the thread, nearest first."`
}

func (c *catalog) neighbors(a neighborsArguments) (neighborsResult, error) {
	window, err := windowRange.Read(a.Window)
	if err != nil {
		return neighborsResult{}, err
	}
	count := len(a.Offsets)
	if count > maxOffsets {
		return neighborsResult{}, fmt.Errorf("offsets has %d items, past the limit of %d: ask in several calls", count, maxOffsets)
	}
	result := neighborsResult{make([]int64, count), make([]uint32, count), make([]uint32, count), make([]uint32, count), make([][]uint64, count), make([][]uint64, count)}
	room := make([]uint64, 2*window*count)
	for i, offset := range a.Offsets {
		before, after := room[:0:window], room[window:window:2*window]
		room = room[2*window:]
		if found := c.find(offset); found != 0 {
			record := c.entries.At(found)
			result.Timestamps[i], result.Threads[i], result.Speakers[i] = record.timestamp().UnixMilli(), record.thread, record.speaker
			result.Sessions[i] = record.scope[rules.Session]
			previous, next := c.around(record)
			before = c.fill(before, previous, func(r *entryRecord) entry { return r.before })
			after = c.fill(after, next, func(r *entryRecord) entry { return r.after })
		}
		result.Before[i], result.After[i] = before, after
	}
	return result, nil
}

// around returns the entries still linked on either side of one that may not be.
func (c *catalog) around(record *entryRecord) (previous, next entry) {
	if !record.retired {
		return record.before, record.after
	}
	for previous = record.before; previous != 0; previous = c.entries.At(previous).before {
		if linked := c.entries.At(previous); !linked.retired {
			return previous, linked.after
		}
	}
	return 0, c.threads.At(record.thread).first
}

// fill appends the live offsets along a thread until offsets is full.
func (c *catalog) fill(offsets []uint64, at entry, onward func(*entryRecord) entry) []uint64 {
	for live := c.live.bitmap(); at != 0 && len(offsets) < cap(offsets); {
		record := c.entries.At(at)
		if live.Contains(record.offset) {
			offsets = append(offsets, record.offset)
		}
		at = onward(record)
	}
	return offsets
}
