package broker

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/compress"
)

// The layout of a record batch of format 2, the only one that Kafka 4 has.
const (
	lengthEnd   = 12 // a batch's length counts the bytes after this
	checksumEnd = 21 // and its checksum covers those after this
	// BatchHeaderBytes is what a record batch takes beside its records.
	BatchHeaderBytes = 61
	batchFormat      = 2
	minRecordBytes   = 7

	codecMask     = 7
	appendTime    = 1 << 3
	transactional = 1 << 4
	control       = 1 << 5

	// maxBatchBytes bounds a batch once it is decompressed.
	maxBatchBytes = 256 << 20
)

func checksum(batch []byte) uint32 {
	return crc32.Checksum(batch[checksumEnd:], crc32.MakeTable(crc32.Castagnoli))
}

// batch is a fetched record batch. kafka-go's own decoder drops next, without which a reader stalls on a batch whose
// tail was compacted away, and passes over a batch with a bad checksum.
type batch struct {
	base, next      int64
	attributes      int16
	firstMs, lastMs int64
	producer        int64
	count           int32
	body            []byte
}

// cutBatch takes the first batch off data. It returns nil when only part of one is left, as a response may end so.
func cutBatch(data []byte) (b *batch, rest []byte, err error) {
	c := cursor{data: data}
	b = &batch{base: c.int64()}
	c = cursor{data: c.take(int(c.int32())), short: c.short}
	if c.short {
		return nil, nil, nil
	}
	whole := data[:lengthEnd+len(c.data)]
	c.int32()
	if format := c.int8(); format != batchFormat {
		return nil, nil, fmt.Errorf("the batch at offset %d has format %d, and only that of Kafka 0.11 and later is read", b.base, format)
	}
	if sum := uint32(c.int32()); len(whole) < BatchHeaderBytes || sum != checksum(whole) {
		return nil, nil, fmt.Errorf("the batch at offset %d fails its checksum", b.base)
	}
	b.attributes, b.next = c.int16(), b.base+int64(c.int32())+1
	b.firstMs, b.lastMs, b.producer = c.int64(), c.int64(), c.int64()
	c.take(6)
	b.count = c.int32()
	b.body = c.data
	return b, data[len(whole):], nil
}

func (b *batch) decompress() error {
	compression := compress.Compression(b.attributes & codecMask)
	if compression == compress.None || b.count == 0 {
		return nil
	}
	codec := compression.Codec()
	if codec == nil {
		return fmt.Errorf("the batch at offset %d has the unknown codec %d", b.base, compression)
	}
	r := codec.NewReader(bytes.NewReader(b.body))
	plain := bytes.NewBuffer(make([]byte, 0, 4*len(b.body)))
	_, err := plain.ReadFrom(io.LimitReader(r, maxBatchBytes+1))
	if err = errors.Join(err, r.Close()); err != nil {
		return fmt.Errorf("decompress the batch at offset %d: %w", b.base, err)
	}
	b.body = plain.Bytes()
	if len(b.body) > maxBatchBytes {
		return fmt.Errorf("the batch at offset %d is over %d MiB once decompressed", b.base, maxBatchBytes>>20)
	}
	return nil
}

// appendRecords adds the batch's records from an offset on.
func (b *batch) appendRecords(out []Record, from int64) ([]Record, error) {
	if err := b.decompress(); err != nil {
		return nil, err
	}
	all := cursor{data: b.body}
	room := min(max(int(b.count), 0), len(b.body)/minRecordBytes)
	out, headers := slices.Grow(out, room), make([]Header, 0, room)
	var key string // the same in most records, so it is made once
	for range b.count {
		c := cursor{data: all.varBytes()}
		c.int8()
		ms := b.firstMs + c.varint()
		if b.attributes&appendTime != 0 {
			ms = b.lastMs
		}
		r := Record{Offset: b.base + c.varint(), Key: c.varBytes(), Value: c.varBytes()}
		if ms >= 0 {
			r.Time = time.UnixMilli(ms)
		}
		first := len(headers)
		for n := c.varint(); n > 0 && !c.short; n-- {
			if name := c.varBytes(); key != string(name) {
				key = string(name)
			}
			headers = append(headers, Header{key, c.varBytes()})
		}
		if c.short {
			return nil, fmt.Errorf("the batch at offset %d has a malformed record", b.base)
		}
		r.Headers = headers[first:len(headers):len(headers)]
		if r.Offset >= from {
			out = append(out, r)
		}
	}
	return out, nil
}

// aborts reports whether a control batch is the marker of an aborted transaction.
func (b *batch) aborts() (bool, error) {
	markers, err := b.appendRecords(nil, b.base)
	// The key is a version and a type, both zero in an abort marker.
	return len(markers) > 0 && string(markers[0].Key) == "\x00\x00\x00\x00", err
}
