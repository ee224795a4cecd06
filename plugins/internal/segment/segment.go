// Package segment has what the built-in plugins' segments share: a first byte that
// names the format, rows that are used where they lie, and journals that are replayed.
//
// It may import sdk/abi and package packed.
package segment

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/memrt/memrt/sdk/abi"
)

// ErrDamaged means that a segment's bytes do not follow its format.
var ErrDamaged = errors.New("the segment is damaged")

// Open returns a reader of what follows a segment's first byte, if that is format.
func Open(segment []byte, format byte) (abi.Reader, error) {
	switch {
	case len(segment) == 0:
		return abi.Reader{}, ErrDamaged
	case segment[0] != format:
		return abi.Reader{}, fmt.Errorf("the segment is of format %d, and this plugin reads %d", segment[0], format)
	}
	return abi.NewReader(segment[1:]), nil
}

// Append appends the memory of rows behind its length. T must hold no pointer.
func Append[T any](segment []byte, rows []T) []byte { return abi.AppendBytes(segment, Bytes(rows)) }

// Bytes returns the memory of rows, without copying. T must hold no pointer.
func Bytes[T any](rows []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*Size[T]())
}

// Rows undoes Bytes, without copying.
func Rows[T any](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/Size[T]())
}

// AppendRow appends the memory of one row. T must hold no pointer.
func AppendRow[T any](segment []byte, row *T) []byte {
	return append(segment, unsafe.Slice((*byte)(unsafe.Pointer(row)), unsafe.Sizeof(*row))...)
}

// Row returns the row that data begins with, without copying.
func Row[T any](data []byte) (row *T) {
	_ = data[unsafe.Sizeof(*row)-1]
	return (*T)(unsafe.Pointer(unsafe.SliceData(data)))
}

// AppendRising is Append for numbers that never fall. It writes the steps between them, which compress far better.
func AppendRising[T uint32 | uint64](segment []byte, numbers []T) []byte {
	segment = Append(segment, numbers)
	steps := Rows[T](segment[len(segment)-len(Bytes(numbers)):])
	for i := 1; i < len(steps); i++ {
		steps[i] -= numbers[i-1]
	}
	return segment
}

// Rising undoes AppendRising, in place.
func Rising[T uint32 | uint64](data []byte) []T {
	numbers, sum := Rows[T](data), T(0)
	for i, step := range numbers {
		sum += step
		numbers[i] = sum
	}
	return numbers
}

// Size returns the bytes that a row takes.
func Size[T any]() int {
	var row T
	return int(unsafe.Sizeof(row))
}
