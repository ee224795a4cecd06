package space

import (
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
	// drawnRows are drawn in one call of the host.
	drawnRows = 1024
	// Rows whose inverse lengths agree but for so many low bits, which is to a thirtieth, share their limits.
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
	// limits has the centre in the scale of a code's upper bytes, for each class of length that has been met.
	limits *kernel.Table
	// limitsOf has one more than each class's row there.
	limitsOf [lengthClasses]uint16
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
	width := padded(s.dimension)
	k := &sketch{signs: kernel.NewTable(padded(width / 8)), centre: make([]float64, width), centreRows: rows, limits: kernel.NewTable(width)}
	for i := range uint32(exactRows) {
		s.addDirection(k.centre, uint32(uint64(i*0x9e3779b9)*uint64(rows)>>32))
	}
	for i := range k.centre {
		k.centre[i] /= exactRows
	}
	return k
}

func (k *sketch) addLimits(class uint32) {
	length, limits := 1/float64(math.Float32frombits(oneBits-class<<lengthShift-1<<(lengthShift-1))), k.limits.Append()
	for i, centre := range k.centre {
		// An upper byte stands for four levels, whose mean is 1.5 above the lowest.
		limits[i] = byte(int8(min(max(math.Ceil((centre*length-1.5)/4), math.MinInt8), math.MaxInt8)))
	}
	k.limitsOf[class] = uint16(k.limits.Len())
}

// picked is room for the limits of the rows that are being drawn.
var picked [drawnRows]uint32

// draw takes in the rows before end. It sets a bit for each component that is below its limit.
func (k *sketch) draw(s *Space, end uint32) {
	for first := k.signs.Len(); first < end; first = k.signs.Len() {
		picks := picked[:min(end-first, drawnRows)]
		for i := range picks {
			class := (oneBits - math.Float32bits(s.details.At(first+uint32(i)).inverseLength)) >> lengthShift
			if k.limitsOf[class] == 0 {
				k.addLimits(class)
			}
			picks[i] = uint32(k.limitsOf[class] - 1)
		}
		k.signs.Grow(uint32(len(picks)))
		kernel.Sides(k.signs, s.codes, k.limits, picks)
	}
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
		at, bit := i/8, i%8
		signs[at] |= byte(math.Float64bits(x)>>63) << bit
		if math.Abs(x) >= quiet {
			mask[at] |= 1 << bit
		}
	}
	return signs, mask
}
