package tables

import (
	"fmt"
	"math"
	"slices"
)

// maxReadBytes bounds the rows that a batch remembers having only read.
const maxReadBytes = 16 << 20

// Batch is the writes of a run of events, held in memory until Commit. It is for one
// goroutine at a time. Only one of a space's open batches can commit.
type Batch struct {
	view
	// redo is the owners whose stored rows count as gone, or nil.
	redo map[string]bool

	inEvent bool
	offset  uint64
	owner   []byte // escaped
	// eventStart is the index in writes of the current event's first.
	eventStart int

	pending map[string]*pendingRow
	// writes is in the order of events.
	writes    []*write
	listed    listedRows
	bytes     uint64
	readBytes int
	name      []byte
	// last is the row that was used last. A put most often follows a get of the same.
	last *pendingRow

	spareRows   []pendingRow
	spareWrites []write
}

// take returns a zero value from a slab, since an event would otherwise allocate several.
func take[T any](spare *[]T, used int) *T {
	if len(*spare) == 0 {
		*spare = make([]T, min(1+used, 256))
	}
	value := &(*spare)[0]
	*spare = (*spare)[1:]
	return value
}

// pendingRow is a row that a batch has used.
type pendingRow struct {
	name string
	// loaded means that stored is known. It is empty if the row has no version.
	loaded bool
	stored []byte
	cached *cachedRow
	newest *write
	listed bool
}

// write is one event's version of a row.
type write struct {
	row    *pendingRow
	offset uint64
	value  []byte
	older  *write
}

func (row *pendingRow) value() []byte {
	if row.newest != nil {
		return row.newest.value
	}
	return row.stored
}

func (w *write) bytes() uint64 { return logicalBytes(len(w.row.name), len(w.value)) }

// Begin returns a batch for events after the head. It must be committed or closed.
func (sp *Space) Begin() *Batch {
	b := &Batch{pending: map[string]*pendingRow{}}
	b.open(sp)
	return b
}

// Redo returns a batch in which the owners have no rows, for their events up to the
// head. Its Commit takes the head's offset, drops all that they had before, and is
// durable. The older marks go too, so a [Space.Rewind] to one empties the space.
func (sp *Space) Redo(owners []string) *Batch {
	b := sp.Begin()
	b.redo = map[string]bool{}
	for _, owner := range owners {
		b.redo[owner] = true
	}
	return b
}

// Event starts an event. Until the next, the batch sees and writes this owner's rows
// alone. Offsets rise. If one does not, every later call fails.
func (b *Batch) Event(offset uint64, owner string) {
	switch {
	case b.err != nil:
	case len(b.writes) > 0 && offset <= b.lastWritten():
		b.err = fmt.Errorf("the event at offset %d comes after the one at %d", offset, b.lastWritten())
	case b.redo == nil && b.head.stored && offset <= b.head.Offset:
		b.err = fmt.Errorf("the event at offset %d is not past the tables' head at %d", offset, b.head.Offset)
	case b.redo != nil && !b.redo[owner]:
		b.err = fmt.Errorf("the event at offset %d is not of an owner that is being folded again", offset)
	}
	b.inEvent, b.offset, b.eventStart = true, offset, len(b.writes)
	b.owner = appendEscaped(b.owner[:0], []byte(owner))
}

func (b *Batch) lastWritten() uint64 { return b.writes[len(b.writes)-1].offset }

// check returns why the batch cannot be used, which then stays so.
func (b *Batch) check() error {
	if b.err == nil {
		b.err = b.space.checkDiscarded()
	}
	if b.err == nil && b.state.head.Load() != b.head {
		b.err = ErrStale
	}
	return b.err
}

func (b *Batch) checkEvent() error {
	if b.check() == nil && !b.inEvent {
		b.err = errNoEvent
	}
	return b.err
}

// find sets b.name, and returns that row if the batch has used it.
func (b *Batch) find(table int, key []byte) *pendingRow {
	b.name = append(b.space.id.appendKey(b.name[:0], table, key), b.owner...)
	if b.last == nil || b.last.name != string(b.name) {
		b.last = b.pending[string(b.name)]
	}
	return b.last
}

// Get returns the owner's row, which the caller must not modify.
func (b *Batch) Get(table int, key []byte) (row []byte, found bool, err error) {
	b.steps++
	value, err := b.current(table, key)
	if err != nil || !isRow(value) {
		return nil, false, err
	}
	return slices.Clip(value[1:]), true, nil
}

func (b *Batch) current(table int, key []byte) ([]byte, error) {
	if err := b.checkEvent(); err != nil {
		return nil, err
	}
	row := b.find(table, key)
	if row != nil && (row.loaded || row.newest != nil) {
		return row.value(), nil
	}
	cached, stored, err := b.load()
	if err != nil {
		b.err = err
		return nil, err
	}
	if row == nil && b.readBytes < maxReadBytes {
		row = b.add(cached)
		b.readBytes += len(b.name) + len(stored) + cachedRowOverheadBytes
	}
	if row != nil {
		row.loaded, row.stored, row.cached = true, stored, cached
	}
	return stored, nil
}

// load returns the stored value of the row that b.name names.
func (b *Batch) load() (cached *cachedRow, stored []byte, err error) {
	if b.redo != nil {
		return nil, nil, nil
	}
	if cached, stored := b.space.store.rows.get(b.name); cached != nil {
		return cached, stored, b.check()
	}
	err = b.use(reading, func(*engine) error {
		value, err := b.value(b.name, math.MaxUint64)
		stored = slices.Clone(value)
		return err
	})
	return nil, stored, err
}

func (b *Batch) add(cached *cachedRow) *pendingRow {
	row := take(&b.spareRows, len(b.pending))
	if cached != nil {
		row.name = cached.name
	} else {
		row.name = string(b.name)
	}
	b.pending[row.name], b.last = row, row
	return row
}

// Put sets the owner's row, and keeps neither argument. Commit returns any failure.
func (b *Batch) Put(table int, key, row []byte) {
	if b.checkEvent() != nil {
		return
	}
	value := make([]byte, 1+len(row))
	value[0] = valueRow
	copy(value[1:], row)
	b.set(table, key, value)
}

// Delete removes the owner's row, if there is one. Commit returns any failure.
func (b *Batch) Delete(table int, key []byte) {
	if value, _ := b.current(table, key); isRow(value) {
		b.set(table, key, []byte{valueDeleted})
	}
}

// set gives a row its value as of this event.
func (b *Batch) set(table int, key, value []byte) {
	row := b.find(table, key)
	if row == nil {
		row = b.add(nil)
	}
	if row.newest != nil && row.newest.offset == b.offset {
		b.bytes -= row.newest.bytes()
		row.newest.value = value
	} else {
		w := take(&b.spareWrites, len(b.writes))
		*w = write{row: row, offset: b.offset, value: value, older: row.newest}
		row.newest, b.writes = w, append(b.writes, w)
	}
	b.bytes += row.newest.bytes()
	b.listed.add(row)
}

// Undo drops the current event's writes.
func (b *Batch) Undo() {
	for _, w := range b.writes[b.eventStart:] {
		w.row.newest = w.older
		b.bytes -= w.bytes()
	}
	b.writes = slices.Delete(b.writes, b.eventStart, len(b.writes))
}

// Bytes returns what the batch's writes add to [Space.Bytes].
func (b *Batch) Bytes() uint64 { return b.bytes }
