// Package dictionary is a map from names, which are not empty, to bytes that is written once, and then
// read where it lies in a segment.
//
// It may import sdk/abi, and the packages packed and segment.
package dictionary

import (
	"encoding/binary"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	namesPerBucket = 4
	// slackBytes follow the last value, so that any byte of a value can start a read of a whole word.
	slackBytes = 8
)

// Dictionary is a hash table. The zero value is empty.
type Dictionary struct {
	// starts has where each bucket begins, and then where the last one ends.
	starts []start
	// names has, for each name, its size and its value's as varints, and then the name.
	// Apart from the values, they compress far better.
	names, values []byte
}

type start struct{ name, value uint32 }

// Key is a name with its hash, which is the same in every dictionary.
type Key struct {
	Name string
	Hash uint64
}

// KeyOf hashes a name.
func KeyOf(name string) Key { return Key{name, packed.Hash(name)} }

func bucketOf(hash uint64, buckets int) uint64 { return hash >> 32 * uint64(buckets) >> 32 }

// Append appends a dictionary of the names that have the given numbers. appendValue is
// called once for each.
func Append(out []byte, names *packed.Names, numbers []uint32, appendValue func(to []byte, number uint32) []byte) []byte {
	buckets := (len(numbers) + namesPerBucket - 1) / namesPerBucket
	// A bucket is at first a chain through next, of places in numbers from 1.
	starts, next, nameBytes := make([]start, buckets+1), make([]uint32, len(numbers)), 0
	for i, number := range numbers {
		name := names.Name(number)
		first := &starts[bucketOf(packed.Hash(name), buckets)].name
		next[i], *first = *first, uint32(i+1)
		nameBytes += len(name) + 3
	}
	sized := make([]byte, 0, nameBytes)
	origin := len(out) + 4
	out = append(out, 0, 0, 0, 0, 0) // The size of the values, and a byte so that none begins at 0.
	for bucket, chain := range starts {
		starts[bucket] = start{uint32(len(sized)), uint32(len(out) - origin)}
		for at := chain.name; at != 0; at = next[at-1] {
			name, before := names.Name(numbers[at-1]), len(out)
			out = appendValue(out, numbers[at-1])
			sized = append(binary.AppendUvarint(binary.AppendUvarint(sized, uint64(len(name))), uint64(len(out)-before)), name...)
		}
	}
	out = append(out, make([]byte, slackBytes)...)
	binary.LittleEndian.PutUint32(out[origin-4:], uint32(len(out)-origin))
	return segment.AppendRising(abi.AppendBytes(out, sized), starts)
}

// Read takes what Append wrote, and keeps and changes its bytes.
func Read(r *abi.Reader) Dictionary {
	values, names := r.Bytes(), r.Bytes()
	return Dictionary{segment.Rising[start](r.Bytes()), names, values}
}

// AppendTo undoes Read.
func (d *Dictionary) AppendTo(out []byte) []byte {
	return segment.AppendRising(abi.AppendBytes(abi.AppendBytes(out, d.values), d.names), d.starts)
}

// IsEmpty reports whether there is no name.
func (d *Dictionary) IsEmpty() bool { return len(d.starts) < 2 }

// Find returns where a name's value begins and ends, or zeros.
func (d *Dictionary) Find(key Key) (from, to uint32) {
	if d.IsEmpty() {
		return 0, 0
	}
	bucket, names := bucketOf(key.Hash, len(d.starts)-1), d.names
	to = d.starts[bucket].value
	for at, end := uint64(d.starts[bucket].name), uint64(d.starts[bucket+1].name); at < end; {
		nameBytes, valueBytes, sizeBytes := uint64(names[at]), uint64(names[at+1]), 2
		if nameBytes|valueBytes >= 0x80 {
			nameBytes, valueBytes, sizeBytes = longSizes(names[at:])
		}
		at += uint64(sizeBytes) + nameBytes
		from, to = to, to+uint32(valueBytes)
		// Comparing strings is a call and a loop in the sandbox, so a byte is tried first.
		if nameBytes == uint64(len(key.Name)) && names[at-nameBytes] == key.Name[0] && packed.View(names[at-nameBytes:at]) == key.Name {
			return from, to
		}
	}
	return 0, 0
}

func longSizes(entry []byte) (nameBytes, valueBytes uint64, sizeBytes int) {
	nameBytes, first := binary.Uvarint(entry)
	valueBytes, second := binary.Uvarint(entry[first:])
	return nameBytes, valueBytes, first + second
}

// From returns the bytes from the start of a value to past its end.
func (d *Dictionary) From(from uint32) []byte { return d.values[from:] }
