package kafka

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
)

const (
	// A crash of the machine costs a mirror this much, which it reads again.
	mirrorSyncInterval = 5 * time.Second
	// maxProduces bounds a partition's writes in flight, each of which takes a connection.
	maxProduces = 16
)

// A partition is one partition of the topic, with its mirror. A position is a
// Kafka offset, where an offset is a tenant's; only Event.Position counts from 1.
type partition struct {
	log    *Log
	number int
	mirror *segment.Log

	// stop ends the follower and the sweeper, which background counts.
	stop       context.CancelFunc
	background sync.WaitGroup

	waiting  atomic.Int32  // calls that need the follower
	wanted   chan struct{} // wakes a follower that is released or backing off
	due      chan struct{} // wakes the sweeper
	produces chan struct{}
	offers   chan *offer
	checking chan struct{} // held by the one call that asks for the partition's end

	// Only the follower uses these.
	next          int64       // the first position not yet folded
	anchor        event.Event // the id and Position of the last event stored
	writing       bool        // the last fetch had a batch of this daemon
	pins          pins
	pinnedThrough int64                           // as the book has it
	patches       map[string]map[uint64]log.Patch // by tenant and offset, those whose hidden event is still there
	unpurged      map[string]bool                 // tenants with a receipt that the mirror has yet to carry out

	mu      sync.Mutex
	changed chan struct{} // closed and replaced whenever progress changes
	progress
	checks      uint64    // how many requests for the end have begun
	checked     uint64    // which of them was the last to succeed
	staleAt     time.Time // of the last read that fell back on the mirror
	staleWhy    error
	foreign     int64
	writers     map[string]chan outcome // by batch id
	lastReceipt map[string]uint64       // by tenant
	erasures
	usage
}

// progress is what callers wait on.
type progress struct {
	// folded is the position before which all is in the mirror, with receipts carried out.
	folded int64
	// end is the highest end of the partition that a broker has reported.
	end int64
	// caughtUp means that this process has verified the partition, and read it to its end.
	caughtUp bool
	// trouble is why the partition cannot be read at present.
	trouble error
}

func (l *Log) openPartition(number int) (*partition, error) {
	dir := l.mirrorDir(number)
	p, err := l.loadPartition(number, dir)
	if !errors.Is(err, log.ErrDamaged) {
		return p, err
	}
	l.options.Logger.Warn("rebuilding a damaged mirror from Kafka", "partition", number, "reason", err)
	if err := l.empty(dir); err != nil {
		return nil, err
	}
	return l.loadPartition(number, dir)
}

func (l *Log) loadPartition(number int, dir string) (*partition, error) {
	mirror, err := segment.Open(dir, segment.Options{FS: l.options.FS, SyncInterval: mirrorSyncInterval, Logger: l.options.Logger})
	if err != nil {
		return nil, err
	}
	p := &partition{
		log: l, number: number, mirror: mirror,
		wanted: make(chan struct{}, 1), due: make(chan struct{}, 1), checking: make(chan struct{}, 1),
		produces: make(chan struct{}, maxProduces), offers: make(chan *offer, maxProduces), changed: make(chan struct{}),
		patches: map[string]map[uint64]log.Patch{}, unpurged: map[string]bool{}, writers: map[string]chan outcome{},
		lastReceipt: map[string]uint64{},
		erasures:    erasures{map[int64]*erasure{}, map[int64]bool{}, map[receiptName]time.Time{}},
	}
	if err := p.resume(); err != nil {
		return nil, errors.Join(err, mirror.Close())
	}
	return p, nil
}

// resume finds where the mirror ends. What follows its last event may have been
// folded before, and is folded again to the same effect.
func (p *partition) resume() error {
	for _, tenant := range p.mirror.AllTenants() {
		head, _ := p.mirror.History(tenant).Last()
		last, err := p.mirror.ByOffset(p.log.running, tenant, head)
		if err != nil {
			return err
		}
		p.next = max(p.next, int64(last.Position))
		if tenant == book {
			continue
		}
		p.unpurged[tenant] = true
		if last.Position > p.anchor.Position {
			p.anchor = event.Event{ID: last.ID, Position: last.Position}
		}
	}
	p.folded, p.end = p.next, p.next
	return errors.Join(p.readBook(), p.purgeAll())
}

// update changes what mu guards, and wakes those who wait.
func (p *partition) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *partition) observe() (progress, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.progress, p.changed
}

// need keeps the follower reading until done is called, even if the partition is released.
func (p *partition) need() (done func()) {
	p.waiting.Add(1)
	if p.log.released[p.number].Load() {
		nudge(p.wanted)
	}
	return func() { p.waiting.Add(-1) }
}
