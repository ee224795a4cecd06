// Package dictionary is a map from names, which are not empty, to lists of items in
// bytes. It is written once, and then read where it lies in a segment.
//
// It may import sdk/abi, and the packages packed and segment.
package dictionary

import (
	"encoding/binary"
	"slices"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/sdk/abi"
)

const namesPerBucket = 3

// Dictionary is a hash table. The zero value is empty.
type Dictionary struct {
	// starts has where each bucket begins in names and, in the upper half, in values.
	// A last one has where they end.
	starts []uint64
	// names has three varints before each: its size, its value's size, and its value's count.
	// Apart from the values, they compress far better.
	names, values []byte
}

// Key is a name with its hash, which is the same in every dictionary.
type Key struct {
	Name string
	Hash uint64
}

// KeyOf hashes a name.
func KeyOf(name string) Key { return Key{name, packed.Hash(name)} }

// Value is where a name's items lie, and how many they are.
type Value struct{ From, To, Count uint32 }

func bucketOf(hash uint64, buckets int) uint64 { return hash >> 32 * uint64(buckets) >> 32 }

// Append appends a dictionary. values is by number in names, and lies in data. Those with no items are left out.
func Append(out []byte, names *packed.Names, values []Value, data []byte) []byte {
	buckets := (len(values) + namesPerBucket - 1) / namesPerBucket
	// A bucket is at first a chain of numbers through next.
	starts, next := make([]uint64, buckets+1), make([]uint32, len(values))
	var nameBytes, valueBytes int
	for number, value := range values {
		if value.Count > 0 {
			name := names.Name(uint32(number))
			first := &starts[bucketOf(packed.Hash(name), buckets)]
			next[number], *first = uint32(*first), uint64(number)
			nameBytes, valueBytes = nameBytes+len(name)+4, valueBytes+int(value.To-value.From)
		}
	}
	sized := make([]byte, 0, nameBytes)
	out = binary.LittleEndian.AppendUint32(slices.Grow(out, valueBytes+nameBytes+8*len(starts)+12), uint32(valueBytes))
	origin := len(out)
	for bucket, chain := range starts {
		starts[bucket] = uint64(len(out)-origin)<<32 | uint64(len(sized))
		for number := uint32(chain); number != 0; number = next[number] {
			name, value := names.Name(number), &values[number]
			sized = append(appendSizes(sized, uint32(len(name)), value.To-value.From, value.Count), name...)
			out = append(out, data[value.From:value.To]...)
		}
	}
	return segment.AppendRising(abi.AppendBytes(out, sized), starts)
}

func appendSizes(out []byte, nameBytes, valueBytes, count uint32) []byte {
	if nameBytes|valueBytes|count < 0x80 {
		return append(out, byte(nameBytes), byte(valueBytes), byte(count))
	}
	return binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(out, uint64(nameBytes)), uint64(valueBytes)), uint64(count))
}

// Read takes what Append wrote, and keeps and changes its bytes.
func Read(r *abi.Reader) Dictionary {
	values, names := r.Bytes(), r.Bytes()
	return Dictionary{segment.Rising[uint64](r.Bytes()), names, values}
}

// AppendTo undoes Read.
func (d *Dictionary) AppendTo(out []byte) []byte {
	return segment.AppendRising(abi.AppendBytes(abi.AppendBytes(out, d.values), d.names), d.starts)
}

// IsEmpty reports whether there is no name.
func (d *Dictionary) IsEmpty() bool { return len(d.names) == 0 }

// Values returns the bytes that every value lies in.
func (d *Dictionary) Values() []byte { return d.values }

// Touch reads a byte of what Find will for a hash, to have it in the CPU's cache.
func (d *Dictionary) Touch(hash uint64) byte {
	if d.IsEmpty() {
		return 0
	}
	return d.names[min(int(uint32(d.starts[bucketOf(hash, len(d.starts)-1)])), len(d.names)-1)]
}

// Find returns a name's value, or zeros.
func (d *Dictionary) Find(key Key) Value {
	if d.IsEmpty() {
		return Value{}
	}
	bucket, names := bucketOf(key.Hash, len(d.starts)-1), d.names
	from := d.starts[bucket] >> 32
	for at, end := uint64(uint32(d.starts[bucket])), uint64(uint32(d.starts[bucket+1])); at < end; {
		sizes := (*[3]byte)(names[at:])
		nameBytes, valueBytes, count := uint64(sizes[0]), uint64(sizes[1]), uint64(sizes[2])
		at += uint64(len(sizes))
		if nameBytes|valueBytes|count >= 0x80 {
			r := segment.NewRecords(names, uint32(at)-uint32(len(sizes)))
			nameBytes, valueBytes, count = r.Uint(), r.Uint(), r.Uint()
			at = uint64(r.At())
		}
		// Comparing strings is a call and a loop in the sandbox, so a byte is tried first.
		if nameBytes == uint64(len(key.Name)) && names[at] == key.Name[0] && packed.View(names[at:at+nameBytes]) == key.Name {
			return Value{uint32(from), uint32(from + valueBytes), uint32(count)}
		}
		at, from = at+nameBytes, from+valueBytes
	}
	return Value{}
}
