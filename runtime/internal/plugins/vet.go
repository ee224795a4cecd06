package plugins

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/fit"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/runtime/internal/setup"
)

// surveyedEvents bounds the events of one type that are read to suggest a path.
const surveyedEvents = 2000

// vet judges a backfilled plugin against writers and against the version that
// it would replace, which may be nil. When forced, faults become warnings.
func (s *Service) vet(ctx context.Context, next, old *setup.Installed, b *backfill, force bool) (warnings []string, err error) {
	var faults []string
	for _, read := range next.Reads {
		findings, err := s.vetRead(ctx, next, read, b)
		if err != nil {
			return nil, err
		}
		for _, f := range findings {
			if f.Certain {
				faults = append(faults, f.Message)
			} else {
				warnings = append(warnings, f.Message)
			}
		}
	}
	remedy := "Mend the plugin, mark what it seldom meets as rare"
	if len(faults) == 0 && len(b.halts) > 0 {
		faults, remedy = firstFew(b.halts), "Mend what halts it"
	}
	if len(faults) == 0 && old != nil && (b.deadLetters > 0 || b.folded == 0) {
		if faults, err = s.regressions(ctx, old, b); err != nil {
			return nil, err
		}
	}
	if len(faults) > 0 && !force {
		return nil, fault.Contract("%s %s was not installed:\n  %s\n%s, or install it as it is with --force.",
			next.Name(), next.Manifest.Version, strings.Join(faults, "\n  "), remedy)
	}
	for _, remark := range b.remarks() {
		if !slices.Contains(faults, remark) {
			warnings = append(warnings, remark)
		}
	}
	return append(faults, warnings...), nil
}

// regressions says how a backfill falls short of the version that it would replace.
func (s *Service) regressions(ctx context.Context, old *setup.Installed, b *backfill) ([]string, error) {
	switch before, err := s.backfill(ctx, old); {
	case err != nil:
		return nil, err
	case b.deadLetters > before.deadLetters:
		return append([]string{fmt.Sprintf("it leaves %d dead letters, where version %s leaves %d.",
			b.deadLetters, old.Manifest.Version, before.deadLetters)}, b.remarks()...), nil
	case b.folded == 0 && before.folded > 0 && slices.Equal(b.tenants, before.tenants):
		return []string{fmt.Sprintf("it folds no event, where version %s folds %d.", old.Manifest.Version, before.folded)}, nil
	default:
		return nil, nil
	}
}

func (s *Service) vetRead(ctx context.Context, p *setup.Installed, read *bind.Read, b *backfill) ([]fit.Finding, error) {
	// "*" spans every writer, so nothing that it lacks is a contradiction.
	if read.EventType == "*" {
		return nil, nil
	}
	w, err := s.writerOf(ctx, read.EventType, b.tenants)
	if err != nil {
		return nil, err
	}
	var tally projection.Tally
	if b.tallies != nil {
		tally = b.tallies[read.Index]
		for i, field := range read.Fields {
			w.Arrived[field.Path] = tally.Fields[i].Count > 0
		}
	}
	schemas := s.Setup.Current().Schemas
	if read.Wildcard && w.Events.Events() == 0 {
		matched := maps.Clone(schemas)
		maps.DeleteFunc(matched, func(eventType string, _ *schema.Schema) bool { return p.Match(eventType) != read })
		return fit.CheckPrefix(p.Name(), read, matched)
	}
	findings, err := fit.Check(p.Name(), read, w)
	if err != nil {
		return nil, err
	}
	misfit := tally.FirstMisfit
	if read.Wildcard && !tally.PassesOverAll(read) {
		misfit = nil
		if i := slices.IndexFunc(b.mismatches, func(l projection.Letter) bool { return p.Match(l.EventType) == read }); i >= 0 {
			misfit = &b.mismatches[i]
		}
	}
	if misfit != nil {
		findings = withMismatch(findings, p.Name(), *misfit, fmt.Sprintf("the event at offset %d", misfit.Offset))
	}
	if w.Schema == nil && w.Events.Events() == 0 && read.Rare == "" {
		unread := slices.DeleteFunc(slices.Sorted(maps.Keys(schemas)), func(name string) bool { return slices.Contains(p.Patterns(), name) })
		if near := drift.NearestName(read.EventType, unread); near != "" {
			findings = append(findings, fit.Finding{Certain: true, Message: fmt.Sprintf(
				"%s reads %s, which has no events and no schema. Did you mean %s?", p.Name(), read.EventType, near)})
		}
	}
	return findings, nil
}

// withMismatch adds a real event that does not fit, unless a finding explains it.
func withMismatch(findings []fit.Finding, plugin string, letter projection.Letter, where string) []fit.Finding {
	i := slices.IndexFunc(findings, func(f fit.Finding) bool { return f.Path == letter.Field && (f.Certain || f.Risk == "absent") })
	if i >= 0 {
		findings[i].Certain = true
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f fit.Finding) bool { return f.Path == letter.Field })
	return append(findings, fit.Finding{Path: letter.Field, Certain: true, Message: fmt.Sprintf(
		"%s reads %q from %s, but in %s it%s.", plugin, drift.Display(letter.Field), letter.EventType, where, strings.TrimPrefix(letter.Reason, letter.Field))})
}

// writerOf gathers the schema of an event type and the latest of its events.
func (s *Service) writerOf(ctx context.Context, pattern string, tenants []string) (fit.Writer, error) {
	w := fit.Writer{EventType: pattern, Schema: s.Setup.Current().Schemas[pattern], Events: new(drift.Survey), Arrived: map[string]bool{}}
	const perTenant, surveyedBytes = surveyedEvents / 4, 32 << 20
	sizeBytes := 0
	for _, tenant := range tenants {
		taken := 0
		for e, err := range s.Log.Read(ctx, tenant, log.Filter{Types: []string{pattern}, Reverse: true}) {
			if err != nil {
				return w, err
			}
			w.Events.Add(e.Payload, e.Metadata)
			sizeBytes += e.Size()
			if w.Events.Events() == surveyedEvents || sizeBytes > surveyedBytes {
				return w, nil
			}
			taken++
			if taken == perTenant && len(tenants) > 1 {
				break
			}
		}
	}
	return w, nil
}
