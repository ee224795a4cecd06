package contracts

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/sdk/abi"
)

// checkDeclarations holds each declared type and field against the events.
func (s *suite) checkDeclarations() error {
	for _, read := range s.binder.Reads {
		if len(s.routed[read.Index]) == 0 {
			s.missingType(read)
			continue
		}
		survey := new(drift.Survey)
		for _, e := range s.routed[read.Index] {
			survey.Add(e.Payload, e.Metadata)
		}
		missing := s.checkPresence(read, survey)
		if err := s.checkFit(read, survey, missing); err != nil {
			return err
		}
	}
	s.checkDrift()
	if s.base.Folded == 0 && len(s.dead) == 0 && !s.report.has(Failed) {
		s.report.warn(Finding{Check: checkTypes}, "No event reached %s, so this test shows little. Test it on a recording that has its types.", s.name)
	}
	return nil
}

func (s *suite) missingType(read *bind.Read) {
	f := Finding{Check: checkTypes, EventType: read.EventType}
	if read.Rare != "" {
		s.report.add(f, Waived, "No real event is of type %s, which %s declares rare: %s", read.EventType, s.name, sentence(read.Rare))
		return
	}
	types, shadowed := map[string]bool{}, false
	for _, e := range s.events {
		types[e.Type], shadowed = true, shadowed || abi.Match(read.EventType, e.Type)
	}
	if shadowed {
		s.report.fail(f, "%s reads %s, but every real event that fits goes to a more specific declaration. Remove it, or mark it rare with a reason.", s.name, read.EventType)
		return
	}
	// A type that the plugin also reads is not the one that it misspelt.
	names := slices.Sorted(maps.Keys(types))
	unread := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(s.binder.Patterns(), name) })
	if read.Wildcard {
		unread = prefixPatterns(unread)
	}
	remedy := fmt.Sprintf("Their types are %s. Test on a recording of its writer (--events), or mark the type rare with a reason.", someOf(names))
	f.Suggestion = drift.NearestName(read.EventType, unread)
	if f.Suggestion != "" {
		remedy = fmt.Sprintf("Did you mean %q?", f.Suggestion)
	}
	s.report.fail(f, "%s reads %s, but %s. %s", s.name, read.EventType, noneOf(len(s.events), "has that type", "has another type"), remedy)
}

// prefixPatterns lists the wildcards that end at a dot of one of the types.
func prefixPatterns(types []string) (patterns []string) {
	for _, name := range types {
		for i := range name {
			if name[i] == '.' {
				patterns = append(patterns, name[:i]+".*")
			}
		}
	}
	return patterns
}

// checkPresence reports the fields that no event has. It returns which fields
// need no more said of them: those, and the ones inside them.
func (s *suite) checkPresence(read *bind.Read, survey *drift.Survey) (missing []bool) {
	missing = make([]bool, len(read.Fields))
	present := s.presence(read, survey)
	for i, field := range read.Fields {
		inMissing := field.Parent >= 0 && (missing[field.Parent] || !canHoldFields(survey, read.Fields[field.Parent].Path))
		missing[i] = inMissing || !present[i]
		if !missing[i] || inMissing {
			continue
		}
		f := Finding{Check: checkFields, EventType: read.EventType, Field: field.Path}
		if field.Schema.Rare != "" && (!field.Required || read.Wildcard && read.Rare != "") {
			s.report.add(f, Waived, "No real event of %s has %s, which %s declares rare: %s", read.EventType, fieldName(field.Path), s.name, sentence(field.Schema.Rare))
			continue
		}
		if read.Wildcard && read.Rare != "" && s.base.Arrivals[read.Index].Events == 0 {
			s.report.add(f, Waived, "No real event of %s has %s, and %s declares such events rare: %s", read.EventType, fieldName(field.Path), s.name, sentence(read.Rare))
			continue
		}
		lack := noneOf(survey.Events(), "has it", "lacks it")
		if slices.Equal(survey.Types(field.Path), []string{"null"}) {
			lack = noneOf(survey.Events(), "has it other than as null", "has it as null")
		} else if field.Path != abi.PartText {
			f.Suggestion = survey.Nearest(field.Path)
		}
		s.report.fail(f, "%s reads %s from %s, but %s. %s", s.name, fieldName(field.Path), read.EventType, lack, presenceRemedy(field, f.Suggestion, survey))
	}
	return missing
}

// canHoldFields is false where writers send only scalars, which checkFit reports.
func canHoldFields(survey *drift.Survey, path string) bool {
	types := survey.Types(path)
	return len(types) == 0 || slices.Contains(types, "object") || slices.Contains(types, "array")
}

// presence says of each field whether some event has it, other than as null.
func (s *suite) presence(read *bind.Read, survey *drift.Survey) []bool {
	has := func(path string) bool {
		return survey.Has(path) && !slices.Equal(survey.Types(path), []string{"null"})
	}
	arrived := s.arrived(read)
	present := make([]bool, len(read.Fields))
	for i, field := range slices.Backward(read.Fields) {
		part, _, _ := strings.Cut(field.Path, ".")
		present[i] = present[i] || arrived[field.Path] || has(field.Path) || field.Schema.Fallback != "" && has(part+"."+field.Schema.Fallback)
		if field.Path == abi.PartText && !present[i] {
			present[i] = s.anyText(read)
		}
		// The host writes the stamp, and has checked its declaration already.
		present[i] = present[i] || part == abi.PartStamp
		if present[i] && field.Parent >= 0 {
			present[field.Parent] = true
		}
	}
	return present
}

// arrived holds the paths of the fields that reached the plugin.
func (s *suite) arrived(read *bind.Read) map[string]bool {
	arrived := map[string]bool{}
	for _, field := range s.base.Arrivals[read.Index].Fields {
		arrived[field.Path] = field.Events > 0
	}
	return arrived
}

func (s *suite) anyText(read *bind.Read) bool {
	for _, e := range s.routed[read.Index] {
		if s.binder.Texts.Of(e.Type, e.Payload) != "" || bind.NeedsHistory(e.Type) && s.base.Arrivals[read.Index].Events == 0 {
			return true
		}
	}
	return false
}

func fieldName(path string) string {
	if path == abi.PartText {
		return "the recall text"
	}
	return fmt.Sprintf("%q", drift.Display(path))
}

func presenceRemedy(field bind.Field, suggestion string, survey *drift.Survey) string {
	if suggestion != "" {
		return fmt.Sprintf("Did you mean %q?", drift.Display(suggestion))
	}
	var have []string
	part, _, _ := strings.Cut(field.Path, ".")
	for _, path := range survey.Paths() {
		if strings.HasPrefix(path, part+".") && !strings.HasSuffix(path, "[]") {
			have = append(have, brief(drift.Display(path), 80))
		}
	}
	remedy := "If writers send it only now and then, make it optional and mark it rare with a reason."
	if name := strings.ToLower(field.Path); strings.HasSuffix(name, "id") || strings.HasSuffix(name, "timestamp") {
		remedy = "An event's id, entity id and time are in its envelope, which needs no declaration. " + remedy
	}
	if len(have) == 0 {
		return remedy
	}
	return fmt.Sprintf("They have %s. %s", someOf(have), remedy)
}
