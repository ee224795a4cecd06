package projection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/tables"
)

// Tables are a projection's rows at one moment, for the host to read.
type Tables struct {
	Coverage
	// Open is false if the projection has not started or cannot, and there is then nothing to read.
	Open bool
	// Reached means that it is at the point asked for, or has halted. CatchingUp means that it is on its way.
	Reached, CatchingUp bool

	fold *fold
	// reader is nil while there are no rows.
	reader *tables.Reader
}

// History names all that a projection's rows up to some offset are made from. While it stays
// the same so do they, on any daemon.
type History struct {
	// Receipt is the offset of the last erasure.
	Receipt uint64 `json:"receipt,omitempty"`
	// Plugin stands for the module and its last rebuild, and Events for the events that it was given.
	Plugin string `json:"plugin"`
	Events string `json:"events"`
}

// ReadTables waits for a projection to reach a point, and calls read with its rows as they then
// are, perhaps twice. An erasure or an upgrade waits for read, which must therefore be short.
func (e *Engine) ReadTables(ctx context.Context, plugin *Plugin, at Point, read func(*Tables) error) error {
	p, err := e.acquire(plugin, at.Tenant)
	if err != nil {
		return err
	}
	defer e.release(p)
	err = p.readTables(ctx, at, read)
	if errors.Is(err, errReopen) {
		err = p.readTables(ctx, at, read)
	}
	return err
}

func (p *projection) readTables(ctx context.Context, at Point, read func(*Tables) error) (err error) {
	f, short := p.await(ctx, at.Offset, at.Deadline)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if errors.Is(short, log.ErrClosed) || errors.Is(short, ErrRetired) {
		return short
	}
	t := &Tables{fold: f}
	var state State
	if f != nil {
		state, t.reader, err = f.openReader(ctx, at.Deadline)
		if errors.Is(err, errBehind) {
			short = err
		} else if err != nil && (short == nil || !errors.Is(err, errReopen)) {
			return err
		}
		t.Open = err == nil
	}
	t.Reached, t.CatchingUp = short == nil, errors.Is(short, errBehind)
	if t.reader != nil {
		defer t.reader.Close()
	}
	if t.Coverage, err = p.coverage(ctx, &state, at.Offset, short); err != nil {
		return err
	}
	return read(t)
}

// openReader returns the fold's state, and a reader of the rows that go with it.
func (f *fold) openReader(ctx context.Context, deadline time.Time) (State, *tables.Reader, error) {
	if f.acquire(ctx, deadline, 1) != nil {
		return State{}, nil, cmp.Or(ctx.Err(), errBehind)
	}
	defer f.gate.Release(1)
	if f.isLost() {
		return State{}, nil, errReopen
	}
	if f.rows.head == nil {
		return f.state.glance(), nil, nil
	}
	reader := f.rows.space.At(math.MaxUint64)
	if err := f.rows.checkHead(); err != nil {
		reader.Close()
		return State{}, nil, f.failed(err)
	}
	return f.state.glance(), reader, nil
}

// History returns that of the rows up to an offset, which the projection need not have reached.
func (t *Tables) History(ctx context.Context, offset uint64) (History, error) {
	const digits = 16
	made, err := t.fold.origin(ctx, 0, offset)
	if offset == 0 {
		made.Last = lastEvent{} // To the log, 0 means its head.
	}
	return History{
		Receipt: t.fold.receipt, Plugin: digest(t.fold.rows.space.Module())[:digits], Events: digest(fmt.Sprint(made))[:digits],
	}, err
}

// Rows is [tables.Reader.Rows].
func (t *Tables) Rows(table int, offset uint64, from []byte, size tables.PageSize) (rows []tables.Change, next []byte, err error) {
	if t.reader == nil {
		return nil, nil, nil
	}
	rows, next, err = t.reader.Rows(table, offset, from, size)
	return rows, next, t.fold.failed(err)
}

// Changes is [tables.Reader.Changes].
func (t *Tables) Changes(table int, after uint64, size tables.PageSize) (changes []tables.Change, through uint64, err error) {
	if t.reader == nil {
		return nil, 0, nil
	}
	changes, through, err = t.reader.Changes(table, after, size)
	return changes, through, t.fold.failed(err)
}
