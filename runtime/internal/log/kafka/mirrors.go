package kafka

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/memrt/memrt/runtime/internal/log"
)

// This file begins and ends mirrors.

// usage says who is using a partition. The partition's mu guards it.
type usage struct {
	// users counts the calls under way, and uses all that have begun.
	users, uses int
	// usedAt is when the partition was last wanted, for more than upkeep.
	usedAt  time.Time
	dropped bool
}

// Follow starts to mirror a partition, or undoes Release. It does not wait for the mirror to catch up.
func (l *Log) Follow(number int) error {
	l.released[number].Store(false)
	p, done, err := l.partition(context.Background(), number)
	defer done()
	if err == nil {
		nudge(p.wanted)
	}
	return err
}

// Release has a partition read only when a call needs it, and otherwise just often
// enough that an erasure reaches its mirror. The system tenant's is never released.
func (l *Log) Release(number int) {
	if number == 0 || l.released[number].Load() {
		return
	}
	if p := l.partitions[number].Load(); p != nil {
		p.update(func() { p.usedAt = time.Now() })
	}
	l.released[number].Store(true)
}

// partition returns a partition, and starts to mirror it if need be. The mirror stays until
// done is called, which is safe after a failure too.
func (l *Log) partition(ctx context.Context, number int) (_ *partition, done func(), _ error) {
	for {
		if err := l.ready(ctx); err != nil {
			return nil, func() {}, err
		}
		if p := l.partitions[number].Load(); p != nil && p.enter() {
			upkeep := log.IsUpkeep(ctx)
			return p, func() { p.leave(upkeep) }, nil
		}
		if err := l.mirror(ctx, number); err != nil {
			return nil, func() {}, err
		}
	}
}

func (p *partition) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users, p.uses = p.users+1, p.uses+1
	return !p.dropped
}

func (p *partition) leave(upkeep bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users--
	if !upkeep {
		p.usedAt = time.Now()
	}
}

func (l *Log) mirror(ctx context.Context, number int) error {
	l.opening.Lock()
	defer l.opening.Unlock()
	if err := l.ready(ctx); err != nil || l.partitions[number].Load() != nil {
		return err
	}
	return l.startMirror(number)
}

// startMirror needs the log's opening.
func (l *Log) startMirror(number int) error {
	p, err := l.openPartition(number)
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(l.running)
	p.usedAt, p.stop = time.Now(), stop
	p.background.Go(func() { p.follow(running) })
	p.background.Go(func() { p.sweep(running) })
	l.partitions[number].Store(p)
	return nil
}

func (p *partition) close() error {
	p.stop()
	p.background.Wait()
	return p.mirror.Close()
}

func (l *Log) mirrored() (partitions []*partition) {
	for i := range l.partitions {
		if p := l.partitions[i].Load(); p != nil {
			partitions = append(partitions, p)
		}
	}
	return partitions
}

// DropIfUnused deletes the mirror of a released partition that no call has used for a while.
// No receipt reaches this daemon after that, so it first has dropDerived durably remove all that
// was made from the partition's tenants. If a call comes meanwhile, the mirror stays.
func (l *Log) DropIfUnused(number int, unusedFor time.Duration, dropDerived func(tenants []string) error) (dropped bool, _ error) {
	p := l.partitions[number].Load()
	if p == nil || !l.released[number].Load() {
		return false, nil
	}
	p.mu.Lock()
	// While the topic cannot be read, a mirror may be the best copy that is left.
	unused, uses := p.users == 0 && time.Since(p.usedAt) >= unusedFor && p.caughtUp && p.trouble == nil, p.uses
	p.mu.Unlock()
	if !unused {
		return false, nil
	}
	if err := dropDerived(p.tenants()); err != nil {
		return false, err
	}
	l.opening.Lock()
	defer l.opening.Unlock()
	p.mu.Lock()
	dropped = p.uses == uses && l.released[number].Load() && l.closing.Err() == nil && !p.dropped
	p.dropped = p.dropped || dropped
	p.mu.Unlock()
	if !dropped {
		return false, nil
	}
	l.partitions[number].Store(nil)
	_ = p.close() // What it could not write is about to go.
	dir := l.mirrorDir(number)
	err := l.empty(dir)
	if err == nil {
		err = errors.Join(l.options.FS.SyncDir(dir), l.options.FS.Remove(dir))
	}
	if err != nil {
		// What is left must go on hearing of receipts.
		return false, errors.Join(err, l.startMirror(number))
	}
	return true, nil
}

func (l *Log) mirrorDir(number int) string { return filepath.Join(l.options.Dir, l.mirrorName(number)) }

// empty removes a mirror's files. One that has lost only some of them opens as damaged, and is read again.
func (l *Log) empty(dir string) error {
	names, err := l.options.FS.List(dir)
	for _, name := range names {
		err = errors.Join(err, l.options.FS.Remove(filepath.Join(dir, name)))
	}
	return err
}
