package plugins

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/setup"
)

const keptMismatches = 100

// backfill sums what a plugin made of every tenant's log.
type backfill struct {
	tenants             []string
	folded, deadLetters uint64
	// reasons holds the coverage of each projection that is not whole, and halts
	// that of those which have halted.
	reasons, halts []string
	// mismatches holds one such dead letter of each type.
	mismatches []projection.Letter
	// tallies follow the plugin's reads.
	tallies []projection.Tally
}

func (s *Service) backfill(ctx context.Context, p *setup.Installed) (*backfill, error) {
	b := &backfill{}
	tenants, err := s.Eraser.ReadableTenants(ctx)
	if err != nil {
		return b, err
	}
	b.tenants = slices.DeleteFunc(tenants, func(tenant string) bool { return !p.Release.Serves(tenant) })
	task := s.Background.Begin(p.Name() + ": tenants")
	defer task.End()
	if len(b.tenants) < 2 {
		task.End()
	}
	for i, tenant := range b.tenants {
		task.Progress(uint64(i), uint64(len(b.tenants)))
		report, err := s.Engine.CatchUp(ctx, p.Plugin, tenant, time.Time{})
		if err == nil && !report.Halted && report.Failure == nil {
			// Once more, for what was written during the long first pass.
			report, err = s.Engine.CatchUp(ctx, p.Plugin, tenant, time.Time{})
		}
		if err != nil {
			return b, err
		}
		if report.Failure != nil {
			return b, fmt.Errorf("%s failed on the tenant %q: %w", p.Name(), tenant, report.Failure)
		}
		b.add(tenant, &report)
		s.noteBackfilled(p, tenant, &report)
	}
	return b, nil
}

func (b *backfill) add(tenant string, r *projection.Report) {
	b.folded, b.deadLetters = b.folded+r.State.Folded, b.deadLetters+r.State.DeadLetters()
	for _, letter := range r.State.Letters {
		known := slices.ContainsFunc(b.mismatches, func(l projection.Letter) bool { return l.EventType == letter.EventType })
		if letter.Kind == projection.KindMismatch && !known && len(b.mismatches) < keptMismatches {
			b.mismatches = append(b.mismatches, letter)
		}
	}
	if reason := fmt.Sprintf("in the tenant %q, %s", tenant, r.Reason); r.Halted {
		b.halts = append(b.halts, reason)
	} else if r.Reason != "" {
		b.reasons = append(b.reasons, reason)
	}
	if b.tallies == nil {
		b.tallies = r.State.Tallies
		return
	}
	for i, tally := range r.State.Tallies {
		b.tallies[i].Events += tally.Events
		b.tallies[i].Fit.Count += tally.Fit.Count
		b.tallies[i].FirstMisfit = cmp.Or(b.tallies[i].FirstMisfit, tally.FirstMisfit)
		for j, field := range tally.Fields {
			b.tallies[i].Fields[j].Count += field.Count
		}
	}
}

// remarks tells of the projections that are not whole.
func (b *backfill) remarks() []string { return firstFew(slices.Concat(b.halts, b.reasons)) }

func firstFew(lines []string) []string {
	const shown = 5
	if len(lines) <= shown {
		return lines
	}
	return append(lines[:shown:shown], fmt.Sprintf("and %d more like these", len(lines)-shown))
}
