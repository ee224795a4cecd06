package broker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/compress"
)

// encodeBatch returns a record batch, for which it uses the buffer if that is large enough.
func encodeBatch(buffer []byte, records []Record, codec compress.Compression, now time.Time) ([]byte, error) {
	if len(records) == 0 {
		return nil, errors.New("a batch needs a record")
	}
	const start = BatchHeaderBytes
	size := start
	for i := range records {
		size += records[i].Size()
	}
	batch := append(slices.Grow(buffer[:0], size), make([]byte, start)...)
	msOf := func(r *Record) int64 {
		if r.Time.IsZero() {
			return now.UnixMilli()
		}
		return r.Time.UnixMilli()
	}
	firstMs := msOf(&records[0])
	lastMs := firstMs
	for i := range records {
		ms := msOf(&records[i])
		batch, lastMs = appendRecord(batch, &records[i], ms-firstMs, i), max(lastMs, ms)
	}
	if codec != compress.None {
		packed := bytes.NewBuffer(make([]byte, start, start+len(batch)/2))
		w := codec.Codec().NewWriter(packed)
		_, err := w.Write(batch[start:])
		if err = errors.Join(err, w.Close()); err != nil {
			return nil, err
		}
		batch = packed.Bytes()
	}
	be := binary.BigEndian
	be.PutUint32(batch[8:], uint32(len(batch)-lengthEnd))
	copy(batch[12:], []byte{0xff, 0xff, 0xff, 0xff, batchFormat}) // no leader epoch
	be.PutUint16(batch[21:], uint16(codec))
	be.PutUint32(batch[23:], uint32(len(records)-1))
	be.PutUint64(batch[27:], uint64(firstMs))
	be.PutUint64(batch[35:], uint64(lastMs))
	copy(batch[43:], bytes.Repeat([]byte{0xff}, 14)) // no producer id, epoch or sequence
	be.PutUint32(batch[57:], uint32(len(records)))
	be.PutUint32(batch[17:], checksum(batch))
	return batch, nil
}

func appendRecord(out []byte, r *Record, deltaMs int64, index int) []byte {
	size := 1 + varintBytes(deltaMs) + varintBytes(int64(index)) + fieldBytes(len(r.Key)) + fieldBytes(len(r.Value)) + varintBytes(int64(len(r.Headers)))
	for _, h := range r.Headers {
		size += fieldBytes(len(h.Key)) + fieldBytes(len(h.Value))
	}
	out = binary.AppendVarint(out, int64(size))
	out = binary.AppendVarint(binary.AppendVarint(append(out, 0), deltaMs), int64(index))
	out = appendVarBytes(appendVarBytes(out, r.Key), r.Value)
	out = binary.AppendVarint(out, int64(len(r.Headers)))
	for _, h := range r.Headers {
		out = appendVarBytes(append(binary.AppendVarint(out, int64(len(h.Key))), h.Key...), h.Value)
	}
	return out
}

func varintBytes(n int64) int { return (bits.Len64(uint64(n<<1^n>>63)|1) + 6) / 7 }

// fieldBytes is what a key or a value takes with its length. A null one takes as much as an empty one.
func fieldBytes(length int) int { return varintBytes(int64(length)) + length }

func appendVarBytes(out, data []byte) []byte {
	if data == nil {
		return binary.AppendVarint(out, -1)
	}
	return append(binary.AppendVarint(out, int64(len(data))), data...)
}
