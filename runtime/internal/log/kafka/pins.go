package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

func holeID(offset uint64) string { return fmt.Sprint("memrt:erased:", offset) }

// pins are the rulings that lie ahead of the follower. While no record is missing
// it needs none, and reaches the same verdicts by judging.
type pins struct {
	scanned int64 // the position before which rulings are known
	// lost means that the mirror has holes whose rulings an earlier process knew.
	lost    bool
	through map[string]int64
	void    map[int64]bool
	holes   []hole // by position
}

type hole struct {
	erased
	tenant string
}

// lookAhead learns the rulings up to the partition's end. A record that is missing
// now was compacted after its ruling was written, so that one is among them; a gap
// that none explains held only bookkeeping.
func (p *partition) lookAhead(ctx context.Context) error {
	end, err := p.log.client.End(ctx, p.number)
	if err != nil {
		return err
	}
	if p.pins.scanned <= p.next {
		p.pins = pins{scanned: p.next, lost: p.pins.lost, through: map[string]int64{}, void: map[int64]bool{}}
	}
	defer func() {
		slices.SortFunc(p.pins.holes, func(a, b hole) int { return cmp.Compare(a.erased[0], b.erased[0]) })
	}()
	for p.pins.scanned < end {
		fetched, err := p.log.client.Fetch(ctx, p.number, p.pins.scanned, fetchWait)
		if err != nil {
			return p.explain(ctx, err)
		}
		for i := range fetched.Records {
			// The follower reports a label that cannot be read, when it gets there.
			if l, _ := readLabel(&fetched.Records[i]); string(l.kind) == kindRuling && string(l.tag) == p.log.origin.tag() {
				var r ruling
				if err := unmarshal(&fetched.Records[i], &r); err != nil {
					return err
				}
				p.pins.add(r)
			}
		}
		p.pins.scanned = fetched.Next
	}
	p.pins.lost = false
	return nil
}

func (s *pins) add(r ruling) {
	s.through[r.Tenant] = max(s.through[r.Tenant], r.Through)
	for _, position := range r.Void {
		s.void[position] = true
	}
	for _, e := range r.Erased {
		s.holes = append(s.holes, hole{e, r.Tenant})
	}
}

// fillHoles moves on to a position, over records that are gone. An erased event
// still takes its offset and its time, and may be replaced by a stand-in.
func (p *partition) fillHoles(until int64) error {
	holes, taken := p.pins.holes, 0
	var run []event.Event
	for ; taken < len(holes) && holes[taken].erased[0] < until; taken++ {
		h := holes[taken]
		if h.erased[0] < p.next || len(run) > 0 && run[len(run)-1].Position == uint64(h.erased[0])+1 {
			continue // It was still there, or several rulings name it.
		}
		if len(run) > 0 && (run[0].TenantID != h.tenant || len(run) == event.MaxBatchEvents) {
			if err := p.storeHoles(run); err != nil {
				return err
			}
			run = nil
		}
		at := time.Unix(h.erased[2], h.erased[3]).UTC()
		run = append(run, event.Event{
			ID: holeID(uint64(h.erased[1])), Type: log.TypeHole, TenantID: h.tenant, Payload: []byte("{}"),
			Position: uint64(h.erased[0]) + 1, Offset: uint64(h.erased[1]), RecordedAt: at, Timestamp: at,
		})
	}
	if len(run) > 0 {
		if err := p.storeHoles(run); err != nil {
			return err
		}
	}
	p.pins.holes, p.next = holes[taken:], max(p.next, until)
	return nil
}

func (p *partition) storeHoles(run []event.Event) error {
	tenant := run[0].TenantID
	if head, _ := p.mirror.History(tenant).Last(); run[0].Offset <= head {
		return broken("the ruling on offset %d of partition %d contradicts the records before it", run[0].Position-1, p.number)
	}
	if err := p.notePinned(p.pins.through[tenant]); err != nil {
		return err
	}
	return p.store(tenant, run)
}

// foldPinned stores the events that the rulings do not void. It has no verdict for a writer, who sends again.
func (p *partition) foldPinned(b *batch) error {
	kept := slices.DeleteFunc(slices.Clone(b.events), func(e event.Event) bool { return p.pins.void[int64(e.Position)-1] })
	for i := range kept {
		kept[i].ExpectedVersion = nil // It was met, by events that may be gone.
	}
	verdict, err := log.Judge(lenient{p.mirror.History(b.tenant)}, kept, b.clock)
	if err != nil {
		return broken("the ruling on offset %d of partition %d contradicts its records", b.start, p.number)
	}
	if !slices.ContainsFunc(verdict.Fresh, hasPatches) {
		return p.store(b.tenant, verdict.Fresh)
	}
	// What a patch does depends on what is left, so this purge cannot be saved up with others.
	if err := p.purge(b.tenant); err != nil {
		return err
	}
	if err := p.store(b.tenant, verdict.Fresh); err != nil {
		return err
	}
	return p.purge(b.tenant)
}

func hasPatches(e event.Event) bool { return isReceipt(e) && bind.Member(e.Payload, "patches") != nil }

// lenient is a history that objects to nothing, so that Judge only gives offsets and times.
type lenient struct{ log.History }

func (lenient) Find(string) (*event.Event, error) { return nil, nil }
func (lenient) EntityHead(string) (uint64, error) { return 0, nil }
func (lenient) Forgotten(string) (uint64, error)  { return 0, nil }
