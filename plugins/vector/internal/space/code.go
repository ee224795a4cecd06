package space

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/sdk/kernel"
)

// MaxDimension bounds the length of a vector.
const MaxDimension = 8192

const (
	maxLevel = 511
	// probeLength is as long as 16-bit components allow. Its product with the
	// longest code, 512 * sqrt(MaxDimension), fits 32 bits.
	probeLength = 32000
)

var errNoDirection = errors.New("is empty or all zero, so it has no direction: give the model's output")

// Code is a direction in signed 10-bit components, as derived events have it:
// the upper eight bits of each, and the lower two, four to a byte.
type Code struct{ Upper, Fine []byte }

// Encode quantises a vector. An error continues a sentence about the vector.
func Encode(vector []float64) (Code, error) {
	largest, err := largestComponent(vector)
	if err != nil {
		return Code{}, err
	}
	c := Code{make([]byte, len(vector)), make([]byte, (len(vector)+3)/4)}
	for i, x := range vector {
		level := round(x / largest * maxLevel)
		c.Upper[i] = byte(level >> 2)
		c.Fine[i/4] |= byte(level&3) << (i % 4 * 2)
	}
	return c, nil
}

// Check says what is wrong with a code, continuing a sentence about it.
func (c Code) Check() error {
	if err := checkDimension(len(c.Upper)); err != nil {
		return err
	}
	if want := (len(c.Upper) + 3) / 4; len(c.Fine) != want {
		return fmt.Errorf("has %d dimensions, so fine must have %d bytes, not %d", len(c.Upper), want, len(c.Fine))
	}
	for i := range c.Upper {
		if c.level(i) != 0 {
			return nil
		}
	}
	return errNoDirection
}

// RowBytes returns the size of a code in a space.
func RowBytes(dimension int) int { return padded(dimension) * 10 / 8 }

// Put writes a checked code to a row of zeros, and returns what scales it to unit length.
func (c Code) Put(row []byte) (inverseLength float32) {
	stored := Code{row[:padded(len(c.Upper))], row[padded(len(c.Upper)):]}
	copy(stored.Upper, c.Upper)
	copy(stored.Fine, c.Fine)
	stored.Fine[len(c.Fine)-1] &= 0xff >> (2 * (4*len(c.Fine) - len(c.Upper))) // Padding must be zero.
	return stored.inverseLength()
}

func (c Code) level(i int) int32 { return int32(int8(c.Upper[i]))<<2 | int32(c.Fine[i>>2]>>(i&3*2)&3) }

// fours returns the upper bytes of a padded code, four for each of Fine. In the
// sandbox a turn of a loop costs more than its arithmetic, so the hot ones take four.
func (c Code) fours() [][4]int8 { return segment.Rows[[4]int8](c.Upper)[:len(c.Fine)] }

func levels(upper *[4]int8, fine int64) (w, x, y, z int64) {
	return int64(upper[0])<<2 | fine&3, int64(upper[1])<<2 | fine>>2&3, int64(upper[2])<<2 | fine>>4&3, int64(upper[3])<<2 | fine>>6
}

// inverseLength scales a padded code to unit length.
func (c Code) inverseLength() float32 {
	var squares int64
	upper := c.fours()
	for i, fine := range c.Fine {
		w, x, y, z := levels(&upper[i], int64(fine))
		squares += w*w + x*x + y*y + z*z
	}
	return float32(1 / math.Sqrt(float64(squares)))
}

// Probe is a vector to search for.
type Probe struct {
	components []int16 // padded for the kernel
	// unit scales the components to unit length.
	unit float64
}

// NewProbe prepares a vector. An error continues a sentence about the vector.
func NewProbe(vector []float64) (Probe, error) {
	largest, err := largestComponent(vector)
	if err != nil {
		return Probe{}, err
	}
	// Dividing by the largest first keeps the squares of any float in range.
	var squares float64
	for _, x := range vector {
		squares += x / largest * (x / largest)
	}
	scale := probeLength / math.Sqrt(squares)
	components, rounded := make([]int16, padded(len(vector))), 0
	for i, x := range vector {
		component := round(x / largest * scale)
		components[i], rounded = int16(component), rounded+component*component
	}
	return Probe{components, 1 / math.Sqrt(float64(rounded))}, nil
}

func largestComponent(vector []float64) (float64, error) {
	if err := checkDimension(len(vector)); err != nil {
		return 0, err
	}
	if !slices.ContainsFunc(vector, func(x float64) bool { return x != 0 }) {
		return 0, errNoDirection
	}
	var largest float64
	for _, x := range vector {
		if size := math.Abs(x); size > largest {
			largest = size
		}
	}
	return largest, nil
}

func checkDimension(dimension int) error {
	if dimension > MaxDimension {
		return fmt.Errorf("has %d dimensions, past the limit of %d: use a smaller model", dimension, MaxDimension)
	}
	return nil
}

// round is math.Round for small numbers, which WebAssembly has no instruction for.
func round(x float64) int { return int(x + math.Copysign(0.5, x)) }

func padded(count int) int { return (count + kernel.Lanes - 1) / kernel.Lanes * kernel.Lanes }
