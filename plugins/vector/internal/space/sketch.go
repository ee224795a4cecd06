package space

import (
	"math"

	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/sdk/kernel"
)

const (
	// exactRows is how many vectors can be scored in about the time of a coarse pass.
	exactRows = 4096
	// minSketchDimension is the least at which a bit a dimension ranks well enough.
	minSketchDimension = 128
	// The centre is taken again each time the space grows by this factor, from
	// exactRows up to lastCentreRows. Past that it would stall a batch.
	centreGrowth, lastCentreRows = 8, 1 << 18
	// quietShare of a probe's mean component is too little to tell a side by.
	quietShare = 0.6
	// A block of components is drawn at once, eight in each word.
	blockComponents = 64
	highBits        = 0x8080808080808080
	// Rows whose inverse lengths agree but for so many low bits, which is to a thirtieth, share their thresholds.
	lengthShift = 18
	// A code's length is from 1, whose bits these are, to below 1<<16.
	oneBits       = 0x3f800000
	lengthClasses = 16 << 23 >> lengthShift
)

// sketch has a bit for each component of each row: its side of the space's
// centre. Plain signs would waste the many dimensions in which a model's
// vectors nearly all lie on one side of zero.
type sketch struct {
	signs      *kernel.Table
	centre     []float64 // padded
	centreRows uint32
	// thresholds has the centre in the scale of a code's upper bytes, by the class of the code's length.
	thresholds [lengthClasses][]block
}

// DrawSketch takes in the rows that have been added. The result does not depend on
// how often it is called. A sketch with an earlier centre is kept, for searches of the past.
func (s *Space) DrawSketch() {
	if s.dimension < minSketchDimension {
		return
	}
	for i, centreRows := 0, uint32(exactRows); centreRows <= min(s.Rows(), lastCentreRows); i, centreRows = i+1, centreRows*centreGrowth {
		if i == len(s.sketches) {
			s.sketches = append(s.sketches, newSketch(s, centreRows))
		}
		end := s.Rows()
		if centreRows < lastCentreRows {
			end = min(end, centreRows*centreGrowth-1)
		}
		s.sketches[i].draw(s, end)
	}
}

// newSketch averages rows from all over the first so many. Its steps are of the
// golden ratio, so that no period in the order of the rows can skew it.
func newSketch(s *Space, rows uint32) *sketch {
	k := &sketch{signs: kernel.NewTable(padded((s.dimension + 7) / 8)), centre: make([]float64, padded(s.dimension)), centreRows: rows}
	for i := range uint32(exactRows) {
		s.addDirection(k.centre, uint32(uint64(i*0x9e3779b9)*uint64(rows)>>32))
	}
	for i := range k.centre {
		k.centre[i] /= exactRows
	}
	return k
}

func (k *sketch) findThresholds(class uint32) {
	length := 1 / float64(math.Float32frombits(oneBits-class<<lengthShift-1<<(lengthShift-1)))
	k.thresholds[class] = make([]block, (len(k.centre)+blockComponents-1)/blockComponents)
	thresholds := segment.Bytes(k.thresholds[class])
	for i, centre := range k.centre {
		// An upper byte stands for four levels, whose mean is 1.5 above the lowest.
		thresholds[i] = byte(int8(min(max(math.Ceil((centre*length-1.5)/4), math.MinInt8), math.MaxInt8)))
	}
}

// draw takes in the rows before end. It sets a bit for each component that is below its threshold.
// A load draws every row, so it compares eight at a time: byte b of word w of a block gives bit w of byte b.
func (k *sketch) draw(s *Space, end uint32) {
	var last block // if it is not whole
	for row := k.signs.Len(); row < end; row++ {
		class := (oneBits - math.Float32bits(s.details.At(row).inverseLength)) >> lengthShift
		if k.thresholds[class] == nil {
			k.findThresholds(class)
		}
		signs, upper, thresholds := k.signs.Append(), s.codes.Row(row)[:len(k.centre)], k.thresholds[class]
		for i := range thresholds {
			x, t := &last, &thresholds[i]
			if rest := upper[i*blockComponents:]; len(rest) >= blockComponents {
				x = segment.Row[block](rest)
			} else {
				copy(segment.Bytes(last[:]), rest)
			}
			*segment.Row[uint64](signs[8*i:]) = below(x[0], t[0])>>7 | below(x[1], t[1])>>6 | below(x[2], t[2])>>5 | below(x[3], t[3])>>4 |
				below(x[4], t[4])>>3 | below(x[5], t[5])>>2 | below(x[6], t[6])>>1 | below(x[7], t[7])
		}
	}
}

type block [blockComponents / 8]uint64

// below compares eight signed bytes, and sets the high bit of those in x that are less.
func below(x, t uint64) uint64 {
	return (x&^t | ^(x^t)&^((x|highBits)-(t&^highBits))) & highBits
}

// probe returns the sides of a probe, and a mask of those worth comparing. It
// leaves out the probe's part along the centre, which all rows have alike.
func (k *sketch) probe(p Probe) (signs, mask []byte) {
	var along, squares, total float64
	for i, centre := range k.centre {
		along, squares = along+float64(p.components[i])*centre, squares+centre*centre
	}
	if squares > 0 {
		along /= squares
	}
	away := func(i int) float64 { return float64(p.components[i]) - along*k.centre[i] }
	for i := range k.centre {
		total += math.Abs(away(i))
	}
	size := len(k.signs.Row(0))
	signs, mask = make([]byte, size), make([]byte, size)
	quiet := quietShare * total / float64(len(k.centre))
	for i := range k.centre {
		x := away(i)
		at, bit := i/blockComponents*8+i%8, i/8%8 // As in draw.
		signs[at] |= byte(math.Float64bits(x)>>63) << bit
		if math.Abs(x) >= quiet {
			mask[at] |= 1 << bit
		}
	}
	return signs, mask
}
