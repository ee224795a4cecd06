// Package space stores the vectors of one model and dimension, and finds the
// nearest. Each vector is a row, and counts under one offset at a time or under
// none. Rows are never removed, so that the past can be searched.
//
// It imports the SDK, package packed and Roaring.
package space

import (
	"encoding/binary"
	"iter"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/sdk/kernel"
)

// Space holds vectors of one dimension.
type Space struct {
	dimension int
	codes     *kernel.Table
	offsets   *kernel.Table // 0 where a row counts under none
	details   packed.Column[detail]
	sketch    sketch
	rowsOf    chains
	moves     packed.Column[move]
}

type detail struct {
	inverseLength float32
	start         uint32
}

// move says that a row left an offset because of the event at another.
type move struct {
	at, from uint64
	row      uint32
}

// New returns an empty space.
func New(dimension int) *Space {
	return &Space{dimension: dimension, codes: kernel.NewTable(padded(dimension) * 10 / 8), offsets: kernel.NewTable(8)}
}

// Dimension returns the length of the space's vectors.
func (s *Space) Dimension() int { return s.dimension }

// Rows counts every vector that was ever added.
func (s *Space) Rows() uint32 { return s.codes.Len() }

// Add stores a checked code of the space's dimension under an offset, or under
// none for 0. start is its chunk's place in the text.
func (s *Space) Add(c Code, offset uint64, start uint32) (row uint32) {
	stored := s.codes.Append()
	copy(stored, c.Upper)
	copy(stored[padded(s.dimension):], c.Fine)
	stored[padded(s.dimension)+len(c.Fine)-1] &= 0xff >> (2 * (4*len(c.Fine) - s.dimension)) // Padding must be zero.
	s.offsets.Append()
	row = s.details.Append(detail{s.code(s.Rows() - 1).inverseLength(), start})
	s.place(row, offset)
	s.sketch.extend(s)
	return row
}

// Move puts a row under another offset, or under none for 0, because of the
// event at offset at. A row must not return to an offset that it left.
func (s *Space) Move(row uint32, offset, at uint64) {
	s.moves.Append(move{at, s.Offset(row), row})
	s.place(row, offset)
}

func (s *Space) place(row uint32, offset uint64) {
	s.setOffset(row, offset)
	if offset != 0 {
		s.rowsOf.add(offset, row)
	}
}

// Rewind undoes the moves made after an offset, until resume is called. It
// takes time and memory in proportion to their number.
func (s *Space) Rewind(knownBy uint64) (resume func()) {
	first := s.moves.Len()
	for ; first > 0 && s.moves.At(first-1).at > knownBy; first-- {
		s.swap(s.moves.At(first - 1))
	}
	return func() {
		for i := first; i < s.moves.Len(); i++ {
			s.swap(s.moves.At(i))
		}
	}
}

func (s *Space) swap(m *move) {
	to := s.Offset(m.row)
	s.setOffset(m.row, m.from)
	m.from = to
}

// Offset returns the offset that a row counts under, or 0.
func (s *Space) Offset(row uint32) uint64 { return binary.LittleEndian.Uint64(s.offsets.Row(row)) }

func (s *Space) setOffset(row uint32, offset uint64) {
	binary.LittleEndian.PutUint64(s.offsets.Row(row), offset)
}

// under yields the rows that count under an offset.
func (s *Space) under(offset uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for next := s.rowsOf.first(offset); next != 0; {
			l := s.rowsOf.links.At(next - 1)
			next = l.next
			if s.Offset(l.row) == offset && !yield(l.row) {
				return
			}
		}
	}
}

// Has reports whether any vector counts under an offset.
func (s *Space) Has(offset uint64) bool {
	for range s.under(offset) {
		return true
	}
	return false
}

// Mean returns the sum of the directions under an offset, which is their mean
// but for its length.
func (s *Space) Mean(offset uint64) []float64 {
	sum := make([]float64, s.dimension)
	for row := range s.under(offset) {
		s.addDirection(sum, row)
	}
	return sum
}

func (s *Space) addDirection(sum []float64, row uint32) {
	c, scale := s.code(row), float64(s.details.At(row).inverseLength)
	for i := range sum {
		sum[i] += float64(c.level(i)) * scale
	}
}

// code returns a row's code, padded.
func (s *Space) code(row uint32) Code {
	stored := s.codes.Row(row)
	return Code{stored[:padded(s.dimension)], stored[padded(s.dimension):]}
}

// groupOffsets is how many neighbouring offsets share an entry in the map of
// chains, which would otherwise be the largest thing beside the vectors.
const groupOffsets = 16

// chains lists the rows that ever counted under each offset. Groups and links
// are numbered from 1.
type chains struct {
	groupOf map[uint64]uint32
	groups  packed.Column[[groupOffsets]uint32]
	links   packed.Column[link]
}

type link struct{ row, next uint32 }

func (c *chains) add(offset uint64, row uint32) {
	if c.groupOf == nil {
		c.groupOf = map[uint64]uint32{}
	}
	group := c.groupOf[offset/groupOffsets]
	if group == 0 {
		group = c.groups.Append([groupOffsets]uint32{}) + 1
		c.groupOf[offset/groupOffsets] = group
	}
	first := &c.groups.At(group - 1)[offset%groupOffsets]
	*first = c.links.Append(link{row, *first}) + 1
}

func (c *chains) first(offset uint64) uint32 {
	if group := c.groupOf[offset/groupOffsets]; group != 0 {
		return c.groups.At(group - 1)[offset%groupOffsets]
	}
	return 0
}
