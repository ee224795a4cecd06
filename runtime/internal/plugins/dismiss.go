package plugins

import (
	"context"
	"math"
	"slices"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/setup"
)

// noRefold is the offset from which a change that leaves the state alone folds again.
const noRefold = math.MaxUint64

// Dismiss accepts the loss of a dead letter, so that answers no longer report it. With no offset it
// accepts all that there are now, and the projection's drift. It is kept in the log, and holds for
// this version of the plugin.
func (s *Service) Dismiss(ctx context.Context, request DeadLetterRequest) (setup.ProjectionStatus, error) {
	return s.revisit(ctx, request, func(p *setup.Installed, skip registry.Skip, report *projection.Report) (uint64, error) {
		d, state := p.Dismissed(skip.Tenant), &report.State
		switch halt := state.Halt; {
		case halt != nil && (request.Offset == 0 || request.Offset == halt.Offset):
			return 0, fault.Invalid("%s has halted before offset %d: run `memrt plugin skip %[1]s` first", p.Name(), halt.Offset)
		case request.Offset != 0 && d.Has(request.Offset):
			return noRefold, nil
		case request.Offset != 0:
			d.Offsets = append(slices.Clone(d.Offsets), request.Offset)
			slices.Sort(d.Offsets)
		case report.DeadLetters == 0 && len(report.Drift) == 0:
			return noRefold, nil
		default:
			d = dismissAll(d, report)
		}
		return noRefold, registry.SetDismissal(ctx, s.Log, p.Name(), p.Hash, skip.Tenant, registry.Dismissal(d))
	})
}

func dismissAll(d projection.Dismissed, report *projection.Report) projection.Dismissed {
	if letters := report.State.Letters; len(letters) > 0 && letters[len(letters)-1].Offset > d.Through {
		d.Through, d.Count = letters[len(letters)-1].Offset, report.State.Passed
		d.Offsets = slices.DeleteFunc(slices.Clone(d.Offsets), func(offset uint64) bool { return offset <= d.Through })
	}
	for _, found := range report.Drift {
		d.Drift = append(slices.Clip(d.Drift), found.Key)
	}
	return d
}

// undismiss has answers report a dead letter again that was dismissed by its offset, or with no offset, all of them.
func (s *Service) undismiss(ctx context.Context, p *setup.Installed, tenant string, offset uint64) error {
	d := p.Dismissed(tenant)
	switch i := slices.Index(d.Offsets, offset); {
	case offset == 0 && (d.Through > 0 || len(d.Offsets) > 0):
		d = projection.Dismissed{Drift: d.Drift}
	case i >= 0:
		d.Offsets = slices.Delete(slices.Clone(d.Offsets), i, i+1)
	default:
		return nil
	}
	return registry.SetDismissal(ctx, s.Log, p.Name(), p.Hash, tenant, registry.Dismissal(d))
}
