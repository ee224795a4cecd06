package space

import (
	"encoding/binary"
	"math"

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
)

// sketch has a bit for each component of each row: its side of the space's
// centre. Plain signs would waste the many dimensions in which a model's
// vectors nearly all lie on one side of zero.
type sketch struct {
	signs      *kernel.Table
	centre     []float64 // padded
	centreRows uint32
	// thresholds has the centre in the scale of a code's upper bytes, by the class of the code's length.
	thresholds [][]byte
}

// extendSketch takes in the newest row. A sketch with an earlier centre stays as it is, for searches of the past.
func (s *Space) extendSketch() {
	rows := s.Rows()
	if s.dimension < minSketchDimension || rows < exactRows {
		return
	}
	if len(s.sketches) == 0 || rows >= s.sketches[len(s.sketches)-1].centreRows*centreGrowth && rows <= lastCentreRows {
		k := &sketch{signs: kernel.NewTable(padded((s.dimension + 7) / 8))}
		k.findCentre(s)
		s.sketches = append(s.sketches, k)
	}
	k := s.sketches[len(s.sketches)-1]
	for row := k.signs.Len(); row < rows; row++ {
		draw(k.signs.Append(), s.code(row).Upper, k.thresholdsFor(s.details.At(row).inverseLength))
	}
}

// findCentre averages rows from all over the space. Its steps are of the golden
// ratio, so that no period in the order of the rows can skew it.
func (k *sketch) findCentre(s *Space) {
	k.centre, k.centreRows = make([]float64, padded(s.dimension)), s.Rows()
	for i := range uint32(exactRows) {
		s.addDirection(k.centre, uint32(uint64(i*0x9e3779b9)*uint64(s.Rows())>>32))
	}
	for i := range k.centre {
		k.centre[i] /= exactRows
	}
}

// thresholdsFor returns whole blocks.
func (k *sketch) thresholdsFor(inverseLength float32) []byte {
	one := math.Float32bits(1) // No code is shorter.
	class := (one - math.Float32bits(inverseLength)) >> lengthShift
	for int(class) >= len(k.thresholds) {
		k.thresholds = append(k.thresholds, nil)
	}
	if k.thresholds[class] == nil {
		length := 1 / float64(math.Float32frombits(one-class<<lengthShift-1<<(lengthShift-1)))
		k.thresholds[class] = make([]byte, (len(k.centre)+blockComponents-1)/blockComponents*blockComponents)
		for i, centre := range k.centre {
			// An upper byte stands for four levels, whose mean is 1.5 above the lowest.
			k.thresholds[class][i] = byte(int8(min(max(math.Ceil((centre*length-1.5)/4), math.MinInt8), math.MaxInt8)))
		}
	}
	return k.thresholds[class]
}

// draw sets a bit for each component that is below its threshold. A load draws every
// row, so it compares eight at a time. Byte b of word w of a block gives bit w of byte b.
func draw(signs, upper, thresholds []byte) {
	for at := 0; at < len(upper); at += blockComponents {
		rest := upper[at:]
		if len(rest) < blockComponents {
			var filled [blockComponents]byte
			copy(filled[:], rest)
			rest = filled[:]
		}
		x, t := (*[blockComponents]byte)(rest), (*[blockComponents]byte)(thresholds[at:])
		binary.LittleEndian.PutUint64(signs[at/8:], below(x[:], t[:])>>7|below(x[8:], t[8:])>>6|below(x[16:], t[16:])>>5|below(x[24:], t[24:])>>4|
			below(x[32:], t[32:])>>3|below(x[40:], t[40:])>>2|below(x[48:], t[48:])>>1|below(x[56:], t[56:]))
	}
}

// below compares eight signed bytes, and sets the high bit of those that are less than their thresholds.
func below(components, thresholds []byte) uint64 {
	x, t := binary.LittleEndian.Uint64(components), binary.LittleEndian.Uint64(thresholds)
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
