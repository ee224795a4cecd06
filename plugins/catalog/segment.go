package main

import "github.com/memrt/memrt/plugins/internal/segment"

// segmentFormat begins a segment, which is then a journal of digests. What an
// event hides depends on earlier ranges, so that is worked out on loading.
const segmentFormat = 1

// journal has the digests of the events since the last load.
type journal struct {
	segment.Journal
	// last is the one read last, and encoded is room for the next.
	last    digest
	encoded []byte
}

// take folds an event by way of the journal, so that loading it can do nothing else.
func (c *catalog) take(d *digest) {
	j := &c.journal
	j.encoded = d.appendAfter(j.encoded[:0], &j.last)
	c.replay(j.Append(j.encoded))
}

// replay keeps the records, for their ids.
func (c *catalog) replay(records []byte) {
	for r, d := segment.NewRecords(records), &c.journal.last; r.More(); {
		d.readNext(&r)
		c.fold(d)
	}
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
	c.replay(records)
	c.journal = journal{}
	return nil
}
