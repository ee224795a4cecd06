package plugins

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/setup"
)

// DeadLetter is an event that a projection could not fold.
type DeadLetter struct {
	Offset    uint64 `json:"offset"`
	EventID   string `json:"event_id"`
	EventType string `json:"event_type"`
	// Kind is "mismatch", "rejected", "trapped", "out_of_fuel", "out_of_memory",
	// "out_of_disk", "over_limit" or "skipped".
	Kind string `json:"kind"`
	// Field is the path that did not fit, for a mismatch.
	Field  string `json:"field,omitempty"`
	Reason string `json:"reason"`
	// Halts means that the projection has stopped before this event.
	Halts bool `json:"halts,omitempty"`
	// Dismissed means that an operator has accepted it, so answers no longer report it.
	Dismissed bool `json:"dismissed,omitempty"`
	// Remedy says what an operator or the plugin's author can do.
	Remedy string `json:"remedy,omitempty"`
}

// DeadLetters lists a projection's dead letters, oldest first.
type DeadLetters struct {
	// Total may exceed the length of Letters, which holds the latest thousand.
	Total   uint64       `json:"total"`
	Letters []DeadLetter `json:"dead_letters"`
	// Reason says why the projection has not got to the end of the log, so that there may be more.
	Reason string `json:"reason,omitempty"`
}

// DeadLetterRequest names a dead letter to skip, retry or dismiss.
type DeadLetterRequest struct {
	Tenant, Plugin string
	// Offset is the event's. Zero means the one that halts the projection for
	// Skip, and all of them for Retry and Dismiss.
	Offset uint64
}

// DeadLetters lists the events that a projection could not fold. It fails if the projection does
// not catch up, unless the request has a Wait of its own: it then lists those so far.
func (s *Service) DeadLetters(ctx context.Context, request setup.ProjectionRequest) (DeadLetters, error) {
	p, report, err := s.report(ctx, request)
	if err != nil {
		return DeadLetters{}, err
	}
	var reason string
	if report.Failure != nil || report.Lag > 0 && !report.Halted {
		if request.Wait == 0 {
			return DeadLetters{}, fmt.Errorf("the list would not be whole: %s", report.Reason)
		}
		reason = report.Reason
	}
	letters, dismissed := deadLetters(p.Name(), &report.State), p.Dismissed(cmp.Or(request.Tenant, event.DefaultTenant))
	for i := range letters {
		letters[i].Dismissed = !letters[i].Halts && dismissed.Has(letters[i].Offset)
	}
	return DeadLetters{Total: report.State.DeadLetters(), Letters: letters, Reason: reason}, nil
}

func deadLetters(plugin string, state *projection.State) []DeadLetter {
	letters := []DeadLetter{}
	add := func(l projection.Letter, halts bool) {
		letters = append(letters, DeadLetter{
			Offset: l.Offset, EventID: l.EventID, EventType: l.EventType, Kind: l.Kind, Field: l.Field,
			Reason: l.Reason, Halts: halts, Remedy: remedy(plugin, l, halts),
		})
	}
	for _, letter := range state.Letters {
		add(letter, false)
	}
	if state.Halt != nil {
		add(*state.Halt, true)
	}
	return letters
}

func remedy(plugin string, letter projection.Letter, halts bool) string {
	text := map[string]string{
		projection.KindMismatch:    "mend the writer, or install a version of the plugin that declares the field as optional or with a fallback",
		projection.KindRejected:    "mend the writer, or install a version of the plugin that takes the event",
		projection.KindTrapped:     fmt.Sprintf("see `memrt plugin logs %s`, and install a mended version, which is given the event again", plugin),
		projection.KindOutOfFuel:   "install a version of the plugin that does less work for one event",
		projection.KindOutOfMemory: "raise the limit on a plugin's memory and restart, or install a version that keeps less",
		projection.KindOutOfDisk:   "raise the quota with `memrt limits set --table-disk SIZE`, or install a version that keeps less",
		projection.KindOverLimit:   "mend the writer, or install a version of the plugin that writes smaller keys and rows",
		projection.KindSkipped:     fmt.Sprintf("`memrt plugin retry %s %d` gives it to the plugin again, and `memrt plugin dismiss %[1]s %[2]d` accepts its loss", plugin, letter.Offset),
	}[letter.Kind]
	if halts {
		text += fmt.Sprintf("; to go on without it, run `memrt plugin skip %s %d`", plugin, letter.Offset)
	}
	return text
}

// Skip has a projection go on without a dead letter. The skip is kept in the log,
// holds for this version of the plugin, and counts in its answers until it is dismissed.
func (s *Service) Skip(ctx context.Context, request DeadLetterRequest) (setup.ProjectionStatus, error) {
	return s.revisit(ctx, request, func(p *setup.Installed, skip registry.Skip, report *projection.Report) (uint64, error) {
		offset, state := request.Offset, &report.State
		if offset == 0 && state.Halt == nil {
			return 0, fault.Invalid("%s has not halted: give the offset of the dead letter to skip", p.Name())
		} else if offset == 0 {
			offset = state.Halt.Offset
		}
		skip.Offsets = []uint64{offset}
		return offset, registry.SetSkipped(ctx, s.Log, p.Name(), skip, true)
	})
}

// Retry gives dead letters to a projection again, skipped and dismissed ones too. It folds
// again from before them, so events keep their order.
func (s *Service) Retry(ctx context.Context, request DeadLetterRequest) (setup.ProjectionStatus, error) {
	return s.revisit(ctx, request, func(p *setup.Installed, skip registry.Skip, report *projection.Report) (from uint64, err error) {
		state := &report.State
		letters := deadLetters(p.Name(), state)
		from = request.Offset
		switch {
		case len(letters) == 0:
			return 0, fault.NotFound("%s has no dead letters to retry", p.Name())
		case from == 0 && state.DeadLetters() == uint64(len(letters)):
			from = letters[0].Offset
		}
		for _, offset := range s.Setup.Current().Registry.Skips[p.Hash][skip.Tenant] {
			if request.Offset == 0 || request.Offset == offset {
				skip.Offsets = append(skip.Offsets, offset)
			}
		}
		if len(skip.Offsets) > 0 {
			err = registry.SetSkipped(ctx, s.Log, p.Name(), skip, false)
		}
		if err == nil {
			err = s.undismiss(ctx, p, skip.Tenant, request.Offset)
		}
		return from, err
	})
}

// revisit checks that a request names a dead letter, lets decide record what is
// to change, and folds again from the offset that it returns.
func (s *Service) revisit(
	ctx context.Context, request DeadLetterRequest,
	decide func(*setup.Installed, registry.Skip, *projection.Report) (from uint64, err error),
) (setup.ProjectionStatus, error) {
	done, err := s.Setup.Administer(ctx)
	if err != nil {
		return setup.ProjectionStatus{}, err
	}
	defer done()
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return setup.ProjectionStatus{}, err
	}
	which := setup.ProjectionRequest{Tenant: tenant, Plugin: request.Plugin}
	p, report, err := s.Setup.Report(ctx, which, s.Reads.Deadline())
	if err != nil {
		return setup.ProjectionStatus{}, err
	}
	named := func(l DeadLetter) bool { return l.Offset == request.Offset }
	if request.Offset != 0 && !slices.ContainsFunc(deadLetters(p.Name(), &report.State), named) && !slices.Contains(report.State.Skipped, request.Offset) {
		return setup.ProjectionStatus{}, fault.NotFound("offset %d is not a dead letter of %s: see `memrt plugin dead-letters %[2]s`", request.Offset, p.Name())
	}
	from, err := decide(p, registry.Skip{Hash: p.Hash, Tenant: tenant}, &report)
	if err == nil {
		err = s.Setup.Refresh(ctx, nil)
	}
	if err == nil && from != noRefold {
		err = s.Engine.Reload(p.Plugin, tenant, from)
	}
	if err == nil {
		p, report, err = s.Setup.Report(ctx, which, s.Reads.Deadline())
	}
	if err != nil {
		return setup.ProjectionStatus{}, err
	}
	return setup.StatusOf(p.Plugin, &report), nil
}
