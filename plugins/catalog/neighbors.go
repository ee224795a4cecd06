package main

import (
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/sdk"
)

const maxOffsets = 10_000

var windowRange = argument.Range{Name: "window", Min: 0, Max: 100, Default: 1}

type neighborsArguments struct {
	Offsets []uint64 `json:"offsets"`
	Window  *int     `json:"window,omitempty" doc:"The most events to give on each side; 1 by default."`
	AsOf    sdk.AsOf `json:"-"`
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
	asOf := a.AsOf.Offset()
	live := c.liveAt(asOf)
	room := make([]uint64, 2*window*count)
	for i, offset := range a.Offsets {
		before, after := room[:0:window], room[window:window:2*window]
		room = room[2*window:]
		if found := c.find(offset); found != 0 && offset <= asOf {
			record := c.entries.At(found)
			result.Timestamps[i], result.Threads[i], result.Speakers[i] = record.timestamp().UnixMilli(), record.thread, record.speaker
			result.Sessions[i] = record.scope[rules.Session]
			previous, next := record.earlier, record.later
			back, on := func(r *entryRecord) entry { return r.earlier }, func(r *entryRecord) entry { return r.later }
			if asOf >= c.offset {
				// The present has links that pass over retired entries.
				previous, next = c.around(record)
				back, on = func(r *entryRecord) entry { return r.before }, func(r *entryRecord) entry { return r.after }
			}
			before, after = c.fill(before, live, asOf, previous, back), c.fill(after, live, asOf, next, on)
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
func (c *catalog) fill(offsets []uint64, live *roaring64.Bitmap, asOf uint64, at entry, onward func(*entryRecord) entry) []uint64 {
	for at != 0 && len(offsets) < cap(offsets) && c.entries.At(at).offset <= asOf {
		record := c.entries.At(at)
		if live.Contains(record.offset) {
			offsets = append(offsets, record.offset)
		}
		at = onward(record)
	}
	return offsets
}
