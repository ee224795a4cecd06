package segment

import (
	"encoding/binary"

	"github.com/memrt/memrt/internal/packed"
)

const (
	minChunkBytes = 1 << 10
	maxChunkBytes = 64 << 10
)

// Journal is a series of records, for state that is not local to a range of the log: a
// segment has the digests of its events, and loading replays them. The zero value is empty.
type Journal struct{ chunks [][]byte }

// Append keeps a copy of a record, which never moves. It returns the piece that ends with it, and where it begins.
func (j *Journal) Append(record []byte) (piece []byte, from uint32) {
	last := len(j.chunks) - 1
	if last < 0 || len(j.chunks[last])+len(record) > cap(j.chunks[last]) {
		size := min(minChunkBytes<<min(len(j.chunks), 8), maxChunkBytes)
		j.chunks = append(j.chunks, make([]byte, 0, max(size, len(record))))
		last++
	}
	start := len(j.chunks[last])
	j.chunks[last] = append(j.chunks[last], record...)
	return j.chunks[last], uint32(start)
}

// Seal appends all records behind their total length.
func (j *Journal) Seal(segment []byte) []byte {
	start := len(segment)
	segment = append(segment, 0, 0, 0, 0)
	for _, chunk := range j.chunks {
		segment = append(segment, chunk...)
	}
	binary.LittleEndian.PutUint32(segment[start:], uint32(len(segment)-start-4))
	return segment
}

// AppendText appends text behind its length, for [Records.Text].
func AppendText[T ~string | ~[]byte](record []byte, text T) []byte {
	return append(binary.AppendUvarint(record, uint64(len(text))), text...)
}

// Records reads the fields of records. It panics past their end, which only
// damage that has passed the host's checksum could lead to.
type Records struct {
	data []byte
	at   uint
}

// NewRecords returns a reader of data, from a byte on.
func NewRecords(data []byte, from uint32) Records { return Records{data, uint(from)} }

// At returns the place of the next byte.
func (r *Records) At() uint32 { return uint32(r.at) }

// More reports whether bytes are left.
func (r *Records) More() bool { return r.at < uint(len(r.data)) }

// Byte reads one.
func (r *Records) Byte() byte {
	r.at++
	return r.data[r.at-1]
}

// Uint reads what binary.AppendUvarint wrote.
func (r *Records) Uint() (n uint64) {
	for shift := uint(0); ; shift += 7 {
		next := r.Byte()
		n |= uint64(next&0x7f) << (shift % 64)
		if next < 0x80 {
			return n
		}
	}
}

// Int reads what binary.AppendVarint wrote.
func (r *Records) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Bytes reads what AppendText wrote, where it lies.
func (r *Records) Bytes() []byte {
	size := uint(r.Uint())
	r.at += size
	return r.data[r.at-size : r.at]
}

// Text is Bytes as a string.
func (r *Records) Text() string { return packed.View(r.Bytes()) }
