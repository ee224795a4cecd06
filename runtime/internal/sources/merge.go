package sources

import (
	"container/heap"
	"context"
	"time"

	"github.com/memrt/memrt/runtime/internal/source"
)

const (
	// These bound a batch, and so the dead letters of one entry.
	sourceBatchRecords, sourceBatchBytes = 2000, 4 << 20
	// mergeBytes bounds the fetched records that wait for their turn, however many partitions there are.
	mergeBytes = 128 << 20
	// roundLength ends a round that has more to read, so that lag is shown and new partitions are found.
	roundLength = time.Second
)

// batch is the next records in order of time, mapped.
type batch struct {
	items     []item
	stretches []*stretch
	sizeBytes int
}

// item is one record of a batch. It has an event, a refusal, or neither if the mapping skips it.
type item struct {
	*source.Mapped
	refusal *source.Refusal
	from    *stretch
	offset  int64
	// writtenAt is its time in Kafka, or that of an earlier record of the partition if that is later.
	writtenAt time.Time
	// mayBeLate means that its entity may have a newer record already, and retried that it was a dead letter.
	mayBeLate, retried bool
}

// stretch is one partition's part of a batch.
type stretch struct {
	*reading
	turn      *turn
	partition int
	// next is the position after it, and gaps are the letters for records that it lacks, or has late.
	next int64
	gaps []source.Letter
	runs source.Runs
}

// admit stores the records of a round. It merges and maps a batch while the one before is stored.
func (m *merger) admit(ctx context.Context, turns []*turn) {
	merging, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan *batch)
	merge := newMerge(ctx, turns, batches)
	go func() {
		defer close(batches)
		merge.run(merging)
	}()
	for b := range batches {
		if merging.Err() != nil {
			continue
		}
		m.markSuspects(ctx, b.items)
		if !m.service.commit(ctx, b) {
			stop()
		}
	}
	if merging.Err() != nil {
		// They have read past what was stored.
		for _, t := range turns {
			clear(t.cursors)
		}
	}
}

// merge takes the oldest of the partitions' next records, again and again. A partition
// that has a backlog is waited for, and one that has none takes no part.
type merge struct {
	lanes lanes
	// short counts the lanes that have not reached their goal.
	short int
	batch *batch
	// inBatch has the lanes with a stretch in the batch.
	inBatch []*lane
	out     chan<- *batch
}

// lane is a partition in one merge.
type lane struct {
	*cursor
	turn    *turn
	stretch *stretch
	goal    int64
	failed  bool
	// timeMs is that of the next record, and rank settles ties.
	timeMs int64
	rank   int
}

// newMerge starts the first fetches. They may outlast the round, so they are given its context.
func newMerge(ctx context.Context, turns []*turn, out chan<- *batch) *merge {
	m, partitions := &merge{batch: &batch{}, out: out}, 0
	for _, t := range turns {
		partitions += len(t.ends)
	}
	for _, t := range turns {
		for p, end := range t.ends {
			if end <= t.next[p] {
				continue
			}
			l := &lane{cursor: t.cursorAt(ctx, p), turn: t, rank: len(m.lanes)}
			// A cursor has one page in hand, and one on its way.
			l.end, l.pageBytes = end, mergeBytes/2/partitions
			if p < len(t.goals) && t.goals[p] > t.next[p] {
				l.goal = min(t.goals[p], end)
				m.short++
			}
			l.fetchAhead()
			m.lanes = append(m.lanes, l)
		}
	}
	return m
}

func (m *merge) run(ctx context.Context) {
	defer m.flush()
	all, deadline := m.lanes, time.Now().Add(roundLength)
	m.lanes = nil
	for _, l := range all {
		if m.fill(ctx, l) {
			m.lanes = append(m.lanes, l)
		} else if l.endsMerge(ctx) {
			return
		}
	}
	heap.Init(&m.lanes)
	for m.short > 0 && len(m.lanes) > 0 {
		l := m.lanes[0]
		switch {
		case !m.take(ctx, l):
			m.drop(l.turn)
		case m.fill(ctx, l):
			heap.Fix(&m.lanes, 0)
		default:
			heap.Pop(&m.lanes)
		}
		if l.endsMerge(ctx) {
			return
		}
		if len(m.batch.items) == sourceBatchRecords || m.batch.sizeBytes >= sourceBatchBytes {
			m.flush()
			if ctx.Err() != nil || time.Now().After(deadline) {
				return
			}
		}
	}
}

// take maps a lane's next record into the batch. It reports false if that must be tried later.
func (m *merge) take(ctx context.Context, l *lane) bool {
	r := &l.records[0]
	l.writtenAt = later(l.writtenAt, r.Time)
	next := item{from: m.stretchOf(l), offset: r.Offset, writtenAt: l.writtenAt}
	if !l.repeatsDelete(r) {
		var err error
		if next.Mapped, next.refusal, err = l.mapRecord(ctx, l.topic, r); err != nil {
			l.fail(ctx, err, l.turn.at)
			return false
		}
	}
	m.batch.items, m.batch.sizeBytes = append(m.batch.items, next), m.batch.sizeBytes+len(r.Value)
	if next.Mapped != nil {
		m.batch.sizeBytes += max(next.Size()-len(r.Value), 0)
	}
	l.pass(next.Mapped != nil && next.Deletes)
	return true
}

// fill readies a lane's next record, and reports whether there is one.
func (m *merge) fill(ctx context.Context, l *lane) bool {
	for stalled := false; len(l.records) == 0 && l.after < l.end && !stalled && !l.failed; {
		began, from := time.Now(), l.after
		gap, err := l.turnPage(ctx)
		if err != nil {
			l.fail(ctx, err, began)
		} else if s := m.stretchOf(l); gap != nil {
			s.gaps = append(s.gaps, *gap)
		}
		stalled = l.after == from
	}
	ready := len(l.records) > 0 && l.records[0].Offset < l.end
	if ready {
		l.timeMs = l.records[0].Time.UnixMilli()
	}
	if !ready || l.position() >= l.goal {
		m.reach(l)
	}
	return ready
}

// fail blames the source, unless the merge was stopped.
func (l *lane) fail(ctx context.Context, err error, began time.Time) {
	l.failed = true
	if ctx.Err() == nil {
		l.turn.fail(err, began)
	}
}

func (l *lane) endsMerge(ctx context.Context) bool {
	return l.failed && (ctx.Err() != nil || l.turn.holdsUp())
}

// reach notes that the round waits no longer for a lane.
func (m *merge) reach(l *lane) {
	if l.goal > 0 {
		l.goal = 0
		m.short--
	}
}

// drop takes all of a source's lanes out, so that none of its records overtakes another.
func (m *merge) drop(t *turn) {
	var kept lanes
	for _, l := range m.lanes {
		if l.turn == t {
			m.reach(l)
		} else {
			kept = append(kept, l)
		}
	}
	m.lanes = kept
	heap.Init(&m.lanes)
}

func (m *merge) stretchOf(l *lane) *stretch {
	if l.stretch == nil {
		l.stretch = &stretch{reading: l.reading, turn: l.turn, partition: l.partition}
		m.batch.stretches, m.inBatch = append(m.batch.stretches, l.stretch), append(m.inBatch, l)
	}
	return l.stretch
}

func (m *merge) flush() {
	for _, l := range m.inBatch {
		l.stretch.next = l.position()
		l.stretch = nil
	}
	if len(m.inBatch) > 0 {
		m.out <- m.batch
	}
	m.batch, m.inBatch = &batch{items: make([]item, 0, len(m.batch.items))}, m.inBatch[:0]
}

// lanes is a heap, with the oldest next record on top.
type lanes []*lane

func (h lanes) Len() int      { return len(h) }
func (h lanes) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *lanes) Push(l any)   { *h = append(*h, l.(*lane)) }

func (h lanes) Less(i, j int) bool {
	return h[i].timeMs < h[j].timeMs || h[i].timeMs == h[j].timeMs && h[i].rank < h[j].rank
}

func (h *lanes) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
