package main

import (
	"encoding/binary"

	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/plugins/vector/internal/space"
	"github.com/memrt/memrt/sdk/abi"
)

// segmentFormat begins a segment. Then come a journal of digests, and each of the
// batches that they name: its model, its dimension and its codes. Loading replays
// the digests, so the index is the same wherever the log was cut.
const segmentFormat = 1

// kind is an event's type.
type kind uint32

const (
	embeddingDerived kind = iota
	vectorStored
	vectorDeleted
	nodeCreated
	nodeUpdated
	nodeDeleted
)

func (k kind) hasVector() bool { return k == embeddingDerived || k == vectorStored }

// digest is what the index takes from an event, but for the code of its vector. In a
// journal, its offsets are steps from those of the digest before, and its subject follows it.
type digest struct {
	offset uint64
	// These are an embedding's.
	source               uint64
	chunk, chunks, start uint32
	// A vector is the next of its batch.
	batch         uint32
	inverseLength float32
	kind          kind
}

// journal has the digests and the vectors of the events since the last load.
type journal struct {
	segment.Journal
	// last is the one read last, and encoded is room for the next.
	last    digest
	encoded []byte
	batches []batch
	batchOf map[spaceKey]uint32
}

// batch is a journal's vectors of one space.
type batch struct {
	spaceKey
	// space is nil past the limit of spaces, and the codes are then in unindexed.
	// They are kept since the instance that loads them may have that space.
	space     *modelSpace
	firstRow  uint32
	unindexed []byte
}

// takeVector is take for an event with a checked code.
func (x *index) takeVector(d digest, subject, model string, code space.Code) {
	j, key := &x.journal, spaceKey{model, len(code.Upper)}
	if j.batchOf == nil {
		j.batchOf = map[spaceKey]uint32{}
	}
	number, known := j.batchOf[key]
	if !known {
		number = uint32(len(j.batches))
		j.batchOf[key], j.batches = number, append(j.batches, x.newBatch(key))
	}
	b := &j.batches[number]
	var row []byte
	if b.space != nil {
		row = b.space.Codes().Append()
	} else {
		start := len(b.unindexed)
		b.unindexed = append(b.unindexed, make([]byte, space.RowBytes(key.dimension))...)
		row = b.unindexed[start:]
	}
	d.batch, d.inverseLength = number, code.Put(row)
	x.take(d, subject)
	b.drawSketch()
}

func (b *batch) drawSketch() {
	if b.space != nil {
		b.space.DrawSketch()
	}
}

func (x *index) newBatch(key spaceKey) batch {
	b := batch{spaceKey: key, space: x.spaceFor(key)}
	if b.space != nil {
		b.firstRow = b.space.Codes().Len()
	}
	return b
}

// take folds an event by way of the journal, so that loading it can do nothing else.
func (x *index) take(d digest, subject string) {
	j := &x.journal
	d.offset, d.source = d.offset-j.last.offset, d.source-j.last.source
	j.encoded = segment.AppendRow(j.encoded[:0], &d)
	if d.kind != embeddingDerived {
		j.encoded = segment.AppendText(j.encoded, subject)
	}
	x.replay(j.Append(j.encoded))
}

// replay folds the digests in a piece of a journal, from a byte on.
func (x *index) replay(piece []byte, from uint32) {
	for d := &x.journal.last; int(from) < len(piece); {
		offset, source := d.offset, d.source
		*d = *segment.Row[digest](piece[from:])
		d.offset, d.source, from = d.offset+offset, d.source+source, from+uint32(segment.Size[digest]())
		var subject string
		if d.kind != embeddingDerived {
			r := segment.NewRecords(piece, from)
			subject = r.Text()
			from = r.At()
		}
		x.fold(d, subject)
	}
}

func (x *index) fold(d *digest, subject string) {
	x.offset = d.offset
	var m *modelSpace
	if d.kind.hasVector() {
		m = x.journal.batches[d.batch].space
	}
	switch {
	case d.kind.hasVector() && m == nil:
		x.unindexed++
	case d.kind == embeddingDerived:
		m.foldEmbedding(d)
	case d.kind == vectorStored:
		x.foldVector(d, subject, m)
	default:
		x.foldChange(d, subject)
	}
}

func (x *index) seal() []byte {
	out := x.journal.Seal([]byte{segmentFormat})
	for _, b := range x.journal.batches {
		out = binary.LittleEndian.AppendUint32(abi.AppendBytes(out, b.model), uint32(b.dimension))
		if b.space == nil {
			out = abi.AppendBytes(out, b.unindexed)
		} else {
			out = b.space.AppendCodes(out, b.firstRow)
		}
	}
	return out
}

func (x *index) load(data []byte) error {
	r, err := segment.Open(data, segmentFormat)
	if err != nil {
		return err
	}
	records := r.Bytes()
	var (
		keys  []spaceKey
		codes [][]byte
	)
	for r.More() {
		keys, codes = append(keys, spaceKey{string(r.Bytes()), int(r.Uint32())}), append(codes, r.Bytes())
	}
	if r.Err() != nil {
		return segment.ErrDamaged
	}
	x.journal = journal{}
	for i, key := range keys {
		b := x.newBatch(key)
		if b.space != nil {
			b.space.Codes().Extend(codes[i])
		}
		x.journal.batches = append(x.journal.batches, b)
	}
	x.replay(records, 0)
	for _, b := range x.journal.batches {
		b.drawSketch()
	}
	x.journal = journal{}
	return nil
}
