package contracts

import (
	"fmt"

	"github.com/memrt/memrt/runtime"
)

// faults words each kind of dead letter that is the plugin's own doing.
var faults = map[string]struct{ verb, remedy string }{
	"rejected":      {"rejects", "Each would be a dead letter in production. Handle the case, or return no error to pass over it."},
	"trapped":       {"traps on", "Each would be a dead letter in production."},
	"over_limit":    {"goes past a limit on", "Each would be a dead letter in production. Shorten the key, or split the row or the event."},
	"out_of_fuel":   {"runs out of fuel on", "Look for a loop that does not end."},
	"out_of_memory": {"runs out of memory on", "Keep less for each event."},
}

// checkFolding reports each kind of fault once for each declaration, and
// whether one stopped the plugin for good.
func (s *suite) checkFolding() (halted bool) {
	type group struct {
		read int
		kind string
	}
	var order []group
	letters := map[group][]runtime.DeadLetter{}
	for _, letter := range s.base.DeadLetters {
		halted = halted || letter.Halts
		// The fields check words a mismatch better, unless it has missed this one.
		if letter.Kind == "mismatch" && s.report.has(Failed, checkFields) {
			continue
		}
		g := group{s.binder.Match(letter.EventType).Index, letter.Kind}
		if letters[g] == nil {
			order = append(order, g)
		}
		letters[g] = append(letters[g], letter)
	}
	for _, g := range order {
		first, eventType := letters[g][0], s.binder.Reads[g.read].EventType
		fault, known := faults[g.kind]
		if !known {
			fault.verb, fault.remedy = "cannot take", first.Remedy
		}
		which := s.input.place(first.EventID)
		if len(letters[g]) > 1 {
			which = "such as " + which
		}
		extent := fmt.Sprintf("%d of %s", len(letters[g]), count(len(s.routed[g.read]), "real event"))
		s.report.fail(Finding{Check: checkFolding, EventType: eventType, Field: first.Field, Trapped: g.kind == "trapped"},
			"%s %s %s of %s, %s: %s %s", s.name, fault.verb, extent, eventType, which, sentence(first.Reason), fault.remedy)
	}
	return halted
}
