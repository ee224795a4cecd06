package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/plugins/internal/offsets"
	"github.com/memrt/memrt/plugins/vector/internal/space"
)

const (
	maxSpaces     = 256
	maxModelBytes = 1024
	// collectBytes of garbage start a collection. Left alone, the collector
	// would let memory grow to half again the size of the vectors, for good.
	collectBytes = 16 << 20
	// eventBytes is about the garbage of an event, apart from its vector.
	eventBytes = 256
)

// index is the plugin's state.
type index struct {
	journal journal
	// offset is that of the latest event.
	offset uint64
	spaces []*modelSpace
	// unindexed counts the vectors of the spaces past the limit.
	unindexed int
	// names numbers the subjects.
	names    packed.Names
	subjects packed.Column[subject]
	// versions has the subjects as they were before each change.
	versions     packed.Column[subject]
	garbageBytes int
}

// modelSpace is a space, with its name and the account of its sources.
type modelSpace struct {
	*space.Space
	model string
	// number is its place among the spaces, from 1.
	number uint16
	// complete holds the sources that have all their chunks, and partial the
	// chunks of the others.
	complete offsets.Set
	partial  map[uint64]*roaring.Bitmap
	// brought holds the offsets that brought vectors count under.
	brought *roaring64.Bitmap
	// sources counts the offsets that are in any of the three.
	sources int
	chunks  int
	tallies packed.Column[tally]
}

func (m *modelSpace) embedded(offset uint64) bool {
	return m.isComplete(offset) || m.partial[offset] != nil
}

func (m *modelSpace) isComplete(offset uint64) bool {
	return offset < m.complete.End() && m.complete.Bitmap().Contains(offset)
}

type spaceKey struct {
	model     string
	dimension int
}

func checkModel(model string) error {
	if model == "" || len(model) > maxModelBytes {
		return fmt.Errorf("model is %d bytes long: give a name of 1 to %d", len(model), maxModelBytes)
	}
	return nil
}

// spaceFor makes a space if need be, and returns nil past the limit. That is no
// reason to reject an event, since it depends on those before.
func (x *index) spaceFor(key spaceKey) *modelSpace {
	for _, m := range x.spaces {
		if m.Dimension() == key.dimension && m.model == key.model {
			return m
		}
	}
	if len(x.spaces) == maxSpaces {
		return nil
	}
	m := &modelSpace{
		Space: space.New(key.dimension), model: key.model, number: uint16(len(x.spaces) + 1),
		partial: map[uint64]*roaring.Bitmap{}, brought: roaring64.New(),
	}
	x.spaces = append(x.spaces, m)
	return m
}

// checkRoom is for a model that has no space. It says so if that may be for lack of room.
func (x *index) checkRoom(model string) error {
	if len(x.spaces) == maxSpaces {
		return fmt.Errorf("the vectors of %.100q are not indexed, since other models have taken all %d spaces: use one that stats lists, or forget those that are not needed",
			model, maxSpaces)
	}
	return nil
}

// spacesOf returns a model's spaces, or all of them for "".
func (x *index) spacesOf(model string) []*modelSpace {
	return those(x.spaces, func(m *modelSpace) bool { return model == "" || m.model == model })
}

func those(spaces []*modelSpace, fits func(*modelSpace) bool) []*modelSpace {
	return slices.DeleteFunc(slices.Clone(spaces), func(m *modelSpace) bool { return !fits(m) })
}

// describe lists spaces for an error.
func describe(spaces []*modelSpace) string {
	const most = 8
	var parts []string
	for _, m := range spaces[:min(len(spaces), most)] {
		parts = append(parts, fmt.Sprintf("%.100q has %d", m.model, m.Dimension()))
	}
	if len(spaces) > most {
		parts = append(parts, fmt.Sprintf("and stats lists %d more", len(spaces)-most))
	}
	return strings.Join(parts, ", ")
}

// discard accounts for an event whose vector took so many bytes to read.
func (x *index) discard(vectorBytes int) {
	x.garbageBytes += eventBytes + vectorBytes
	if x.garbageBytes >= collectBytes {
		x.garbageBytes = 0
		runtime.GC()
	}
}

type statsResult struct {
	Spaces    []spaceStats `json:"spaces"`
	Unindexed int          `json:"unindexed,omitempty" doc:"Vectors that no search finds, since their spaces are past the limit of 256."`
}

type spaceStats struct {
	Model      string `json:"model"`
	Dimension  int    `json:"dimension"`
	Vectors    int    `json:"vectors" doc:"The offsets that have a vector."`
	Chunks     int    `json:"chunks" doc:"Derived embeddings."`
	Incomplete int    `json:"incomplete" doc:"Sources that have some of their chunks, but not all."`
	Brought    int    `json:"brought" doc:"The callers' own vectors that count now."`
	Retired    int    `json:"retired" doc:"Those that do not, which are kept for questions about the past."`
}

func (x *index) stats(struct{}) (statsResult, error) {
	spaces := make([]spaceStats, len(x.spaces))
	for i, m := range x.spaces {
		brought := int(m.brought.GetCardinality())
		spaces[i] = spaceStats{m.model, m.Dimension(), m.sources, m.chunks, len(m.partial), brought, int(m.Rows()) - m.chunks - brought}
	}
	return statsResult{spaces, x.unindexed}, nil
}
