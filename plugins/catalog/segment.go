package main

import (
	"math"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/plugins/internal/segment"
)

// segmentFormat begins a segment, which is then a journal of digests. What an
// event hides depends on earlier ranges, so that is worked out on loading.
const segmentFormat = 1

// journal has the digests of the events since the last load.
type journal struct {
	segment.Journal
	// last is the one read last, and encoded is room for the next.
	last    digest
	encoded []byte
	// speakers are the first few in the journal, and speakerNumbers has their numbers in the catalog.
	speakers       packed.Names
	speakerNumbers [math.MaxUint8 + 1]uint32
}

func (j *journal) noteSpeaker(name string, number uint32) {
	if name != "" && j.speakers.Len() < math.MaxUint8 {
		j.speakerNumbers[j.speakers.Add(name)] = number
	}
}

// take folds an event by way of the journal, so that loading it can do nothing else.
func (c *catalog) take(d *digest) {
	j := &c.journal
	encoded, isFollower := j.appendFollower(j.encoded[:0], d)
	if !isFollower {
		encoded = d.appendAfter(encoded, &j.last)
	}
	j.encoded = encoded
	c.replay(j.Append(encoded))
}

// replay folds the digests in a piece of a journal, from a byte on. It keeps the piece, for their ids.
func (c *catalog) replay(piece []byte, from uint32) {
	if from == 0 {
		c.records = append(c.records, nil)
	}
	c.records[len(c.records)-1] = piece
	for int(from) < len(piece) {
		if kindOf(piece[from]) == followerKind {
			from = c.follow(piece, from)
			continue
		}
		r := segment.NewRecords(piece, from)
		c.journal.last.readNext(&r)
		c.fold(&c.journal.last)
		from = r.At()
	}
}

// place is that of a text in the records. A string would give the collector a pointer to follow for each entry.
type place struct{ piece, at uint32 }

func (c *catalog) textAt(p place) string {
	r := segment.NewRecords(c.records[p.piece], p.at)
	return r.Text()
}

func (c *catalog) seal() []byte { return c.journal.Seal([]byte{segmentFormat}) }

func (c *catalog) load(data []byte) error {
	r, err := segment.Open(data, segmentFormat)
	if err != nil {
		return err
	}
	records := r.Bytes()
	if r.Err() != nil || r.More() {
		return segment.ErrDamaged
	}
	c.journal = journal{}
	c.replay(records, 0)
	c.journal = journal{}
	return nil
}
