package kafka

import (
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/internal/log"
)

// PartitionStatus is the state of one partition that this daemon mirrors.
type PartitionStatus struct {
	Partition int
	// Folded and End are Kafka offsets: how far the mirror has come, and the last end that a broker reported.
	Folded, End int64
	Tenants     int
	// Erasures counts those whose records are not yet confirmed gone.
	Erasures int
	// Foreign counts the records of other producers that were ignored since Open.
	Foreign int64
	// Trouble is why the partition cannot be read, or nil.
	Trouble error
}

// Lag returns how many records are yet to be folded.
func (s PartitionStatus) Lag() int64 { return max(s.End-s.Folded, 0) }

// Status describes the mirrored partitions, and asks no broker.
func (l *Log) Status() (statuses []PartitionStatus) {
	for _, p := range l.mirrored() {
		tenants, erasures := len(p.tenants()), len(p.before(stageGone))
		p.mu.Lock()
		statuses = append(statuses, PartitionStatus{p.number, p.folded, p.end, tenants, erasures, p.foreign, p.trouble})
		p.mu.Unlock()
	}
	return statuses
}

// Mirrored yields each tenant of the mirrored partitions with its copy, which asks no broker.
func (l *Log) Mirrored(yield func(tenant string, mirror log.Log) bool) {
	for _, p := range l.mirrored() {
		for _, tenant := range p.tenants() {
			if !yield(tenant, p.mirror) {
				return
			}
		}
	}
}

// Warnings says what has changed for the worse in the topic's settings or partition count.
func (l *Log) Warnings() []string { return l.settings.Load().warnings }

// Verify implements [log.Log]. It reads every partition to its end, and checks the topic's settings and the mirrors.
func (l *Log) Verify(ctx context.Context, progress func(doneBytes, totalBytes int64)) (report log.Report, err error) {
	if err := l.ready(ctx); err != nil {
		return report, err
	}
	if err := l.inspect(ctx); err != nil {
		return report, fmt.Errorf("the log is %w: %w", log.ErrUnavailable, err)
	}
	report.Problems = slices.Clone(l.Warnings())
	for number := range l.Partitions() {
		if l.partitions[number].Load() == nil && l.seemsEmpty(ctx, number) {
			continue
		}
		p, done, err := l.partition(ctx, number)
		defer done()
		if err != nil {
			return report, err
		}
		if err := p.catchUp(ctx); err != nil {
			report.Problems = append(report.Problems, err.Error())
		}
		part, err := p.mirror.Verify(ctx, func(doneBytes, total int64) {
			if progress != nil {
				progress(report.Bytes+doneBytes, report.Bytes+total)
			}
		})
		if err != nil {
			return report, err
		}
		notes, _ := p.mirror.Head(ctx, book) // The mirror has just been read.
		report.Events += part.Events - min(notes, part.Events)
		report.Files, report.Bytes = report.Files+part.Files, report.Bytes+part.Bytes
		report.Problems = append(report.Problems, part.Problems...)
	}
	return report, nil
}
