package projection

import (
	"bytes"
	"context"

	"github.com/memrt/memrt/runtime/internal/tables"
)

// Recount takes the erased events out of the counts of a projection that is Overcounted and in memory. It binds
// every event again, though it runs no plugin, so it is left until someone asks for the counts.
func (e *Engine) Recount(ctx context.Context, plugin *Plugin, tenant string) error {
	p, err := e.acquire(plugin, tenant)
	if err != nil {
		return err
	}
	live, _ := p.current()
	e.release(p) // An erasure does not wait for the count.
	if live == nil || live.rows == nil {
		return nil
	}
	spec := p.foldSpec()
	spec.alone = true
	counter, err := spec.open(ctx, 0)
	if err != nil {
		return err
	}
	defer counter.close()
	// The rows' turn is taken only for the events that come during the first count.
	if h, err := counter.countRows(ctx, live.rows.space); h == nil || err != nil {
		return err
	}
	defer e.tables.lock(live.rows.space, tenant)()
	h, err := counter.countRows(ctx, live.rows.space)
	if h == nil || err != nil {
		return err
	}
	h.State.takeCounts(&counter.state)
	_, err = counter.unlessErased(ctx, min(counter.receipt, h.Receipt), h.State.reach(), func() error {
		return live.rows.space.Begin().Commit(tables.Mark{Offset: h.State.Offset, Header: h.encode()})
	})
	live.rows.stale.Store(true)
	p.drift.Store(nil)
	return err
}

// countRows counts the events as far as the head of some rows, and returns its header. That is
// nil if it needs no count, or if an erasure or a rewind has come first.
func (f *fold) countRows(ctx context.Context, space *tables.Space) (*header, error) {
	head, err := space.Head()
	if err != nil || head.Offset == 0 || head.Offset < f.state.Offset {
		return nil, err
	}
	h, err := readHeader(bytes.NewReader(head.Header))
	if err != nil || !h.State.Overcounted || len(h.Cleared) > 0 {
		return nil, err
	}
	for b, err := range f.batches(ctx, f.state.Offset, head.Offset) {
		if err != nil {
			return nil, err
		}
		f.record(b, b.entries, 0)
	}
	f.state.Offset = head.Offset
	return h, nil
}

// takeCounts takes those of a state that has bound the same events, and given none to the plugin.
func (s *State) takeCounts(bound *State) {
	failedInPlugin := s.Passed - min(s.Passed, bound.Passed)
	s.Folded, s.Tallies, s.Overcounted = bound.Folded-min(bound.Folded, failedInPlugin), bound.Tallies, false
}
