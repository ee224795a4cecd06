package main

import (
	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/sdk"
)

var limitRange = argument.Range{Name: "limit", Min: 1, Max: 10_000, Default: 100}

// index holds a list of uses for each memory, linked from the newest back.
type index struct {
	memories packed.Names
	newest   packed.Column[uint32] // by number in memories
	uses     packed.Column[use]    // row 0 ends a list
}

type use struct {
	offset  uint64
	earlier uint32
}

func newIndex() *index {
	x := new(index)
	x.uses.Append(use{})
	return x
}

type decision struct {
	MemoryEventIDs []string `json:"memory_event_ids"`
}

func (x *index) record(e sdk.Event, d decision) error {
	for _, id := range d.MemoryEventIDs {
		if id == "" {
			continue
		}
		if newest := x.newest.Reach(x.memories.Add(id)); x.uses.At(*newest).offset != e.Offset {
			*newest = x.uses.Append(use{e.Offset, *newest})
		}
	}
	return nil
}

type relyingArguments struct {
	EventID string  `json:"event_id" doc:"The memory's id."`
	Limit   *int    `json:"limit,omitempty" doc:"The most offsets to return; 100 by default."`
	Before  *uint64 `json:"before,omitempty" doc:"Only decisions before this offset, such as the last of the page before."`
	Allow   sdk.Allow
}

type relyingResult struct {
	Offsets []uint64 `json:"offsets"`
	Count   uint64   `json:"count" doc:"How many there are, whatever the limit."`
}

func (x *index) relying(a relyingArguments) (relyingResult, error) {
	limit, err := limitRange.Read(a.Limit)
	result, memory := relyingResult{Offsets: []uint64{}}, x.memories.Find(a.EventID)
	if err != nil || memory == 0 {
		return result, err
	}
	for at := *x.newest.At(memory); at != 0; at = x.uses.At(at).earlier {
		offset := x.uses.At(at).offset
		if a.Before != nil && offset >= *a.Before || !a.Allow.Contains(offset) {
			continue
		}
		result.Count++
		if len(result.Offsets) < limit {
			result.Offsets = append(result.Offsets, offset)
		}
	}
	return result, nil
}
