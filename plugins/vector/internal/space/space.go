// Package space stores the vectors of one model and dimension, and finds the
// nearest. Each vector is a row, and counts under one offset at a time or under
// none. Rows are never removed, so that the past can be searched.
//
// It imports the SDK, Roaring, and package packed.
package space

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/sdk/kernel"
)

// Space holds vectors of one dimension.
type Space struct {
	dimension int
	codes     *kernel.Table
	offsets   *kernel.Table // 0 where a row counts under none
	details   packed.Column[detail]
	// sketches has one for each centre that the space has had. The last is in use.
	sketches []*sketch
	rowsOf   chains
	moves    packed.Column[move]
	// laterMoves counts those at the end of moves that a space of the past has not had.
	laterMoves uint32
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
	return &Space{dimension: dimension, codes: kernel.NewTable(RowBytes(dimension)), offsets: kernel.NewTable(8)}
}

// Dimension returns the length of the space's vectors.
func (s *Space) Dimension() int { return s.dimension }

// Rows counts every vector that was ever added.
func (s *Space) Rows() uint32 { return s.offsets.Len() }

// Codes returns the rows of the codes, for [Code.Put] or what AppendCodes wrote. They may run ahead of Add.
func (s *Space) Codes() *kernel.Table { return s.codes }

// AppendCodes appends the codes from a row on, behind their length.
func (s *Space) AppendCodes(out []byte, first uint32) []byte {
	size := int(s.Rows()-first) * RowBytes(s.dimension)
	out = binary.LittleEndian.AppendUint32(slices.Grow(out, 4+size), uint32(size))
	for row := first; row < s.Rows(); row++ {
		out = append(out, s.codes.Row(row)...)
	}
	return out
}

// Add puts the next of the codes under an offset, or under none for 0. start is
// its chunk's place in the text. DrawSketch must come before the next search.
func (s *Space) Add(inverseLength float32, offset uint64, start uint32) (row uint32) {
	binary.LittleEndian.PutUint64(s.offsets.Append(), offset)
	row = s.details.Append(detail{inverseLength, start})
	s.rowsOf.add(offset, row)
	return row
}

// Move puts a row under another offset, or under none for 0, because of the
// event at offset at. A row must not return to an offset that it left.
func (s *Space) Move(row uint32, offset, at uint64) {
	s.moves.Append(move{at, s.Offset(row), row})
	s.setOffset(row, offset)
	s.rowsOf.add(offset, row)
}

// Rewind undoes the moves made after an offset, until resume is called. It
// takes time and memory in proportion to their number.
func (s *Space) Rewind(knownBy uint64) (resume func()) {
	_, resume = s.rewind(knownBy)
	return resume
}

func (s *Space) rewind(knownBy uint64) (undone uint32, resume func()) {
	end := s.moves.Len() - s.laterMoves
	first := end
	for ; first > 0 && s.moves.At(first-1).at > knownBy; first-- {
		s.swap(s.moves.At(first - 1))
	}
	return end - first, func() {
		for i := first; i < end; i++ {
			s.swap(s.moves.At(i))
		}
	}
}

// AsOf returns the space as it was at an offset, when it had so many rows. That is
// only for reading, and s must not be used until resume is called.
func (s *Space) AsOf(offset uint64, rows uint32) (past *Space, resume func()) {
	past = new(*s)
	past.laterMoves, resume = s.rewind(offset)
	past.offsets = s.offsets.Prefix(rows)
	if later := slices.IndexFunc(s.sketches, func(k *sketch) bool { return k.centreRows > rows }); later >= 0 {
		past.sketches = s.sketches[:later]
	}
	return past, resume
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
			if l.row < s.Rows() && s.Offset(l.row) == offset && !yield(l.row) {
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
	sum := make([]float64, padded(s.dimension))
	for row := range s.under(offset) {
		s.addDirection(sum, row)
	}
	return sum[:s.dimension]
}

// addDirection takes a padded sum.
func (s *Space) addDirection(sum []float64, row uint32) {
	c, scale := s.code(row), float64(s.details.At(row).inverseLength)
	upper := c.fours()
	for i, fine := range c.Fine {
		w, x, y, z := levels(&upper[i], int64(fine))
		four := (*[4]float64)(sum[4*i:])
		four[0], four[1], four[2], four[3] = four[0]+float64(w)*scale, four[1]+float64(x)*scale, four[2]+float64(y)*scale, four[3]+float64(z)*scale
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
	// recent is the group that add last took, and recentKey its key in groupOf.
	recent    uint32
	recentKey uint64
}

type link struct{ row, next uint32 }

func (c *chains) add(offset uint64, row uint32) {
	if offset == 0 {
		return
	}
	if key := offset / groupOffsets; c.recent == 0 || key != c.recentKey {
		c.recent, c.recentKey = c.reach(key), key
	}
	first := &c.groups.At(c.recent - 1)[offset%groupOffsets]
	*first = c.links.Append(link{row, *first}) + 1
}

func (c *chains) reach(key uint64) (group uint32) {
	if c.groupOf == nil {
		c.groupOf = map[uint64]uint32{}
	}
	group = c.groupOf[key]
	if group == 0 {
		group = c.groups.Append([groupOffsets]uint32{}) + 1
		c.groupOf[key] = group
	}
	return group
}

func (c *chains) first(offset uint64) uint32 {
	if group := c.groupOf[offset/groupOffsets]; group != 0 {
		return c.groups.At(group - 1)[offset%groupOffsets]
	}
	return 0
}
