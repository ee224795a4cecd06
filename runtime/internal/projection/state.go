package projection

import (
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/sandbox"
)

// The kinds of dead letter.
const (
	KindMismatch    = "mismatch"
	KindRejected    = "rejected"
	KindTrapped     = "trapped"
	KindOutOfFuel   = "out_of_fuel"
	KindOutOfMemory = "out_of_memory"
	KindOutOfDisk   = "out_of_disk"
	KindOverLimit   = "over_limit"
	KindSkipped     = "skipped"
)

// keptLetters bounds the dead letters that are kept in full. All are counted.
const keptLetters = 1000

// Letter is an event that a projection could not fold.
type Letter struct {
	Offset    uint64 `json:"offset"`
	EventID   string `json:"event_id"`
	EventType string `json:"event_type"`
	Kind      string `json:"kind"`
	Field     string `json:"field,omitempty"`
	Reason    string `json:"reason"`
}

func (l *Letter) String() string {
	return fmt.Sprintf("%s at offset %d: %s", l.EventType, l.Offset, l.Reason)
}

// blame names the kind of a plugin's failure. It returns "" for an error that
// is the host's.
func blame(err error) (kind, reason string) {
	if refusal, ok := errors.AsType[bind.Refusal](err); ok {
		return KindRejected, "the plugin rejected it: " + string(refusal)
	}
	fault, ok := errors.AsType[*sandbox.Fault](err)
	switch {
	case !ok:
		return "", ""
	case fault.Kind == sandbox.OutOfFuel:
		return KindOutOfFuel, fault.Error()
	case fault.Kind == sandbox.OutOfMemory:
		return KindOutOfMemory, fault.Error()
	case fault.Kind == sandbox.OverLimit:
		return KindOverLimit, fault.Error()
	default:
		return KindTrapped, fault.Error()
	}
}

// asFault makes a reply that breaks the ABI a fault like any other.
func asFault(err error) error {
	if _, refused := errors.AsType[bind.Refusal](err); err == nil || refused {
		return err
	}
	return &sandbox.Fault{Kind: sandbox.BadReply, Reason: err.Error()}
}

// State is what the host knows of a projection. A checkpoint stores it beside
// the plugin's memory.
type State struct {
	// Offset is how far the log has been folded.
	Offset uint64 `json:"offset"`
	// Seen is the last offset that the fold has met. After a halt it is past Offset, and
	// the plugin's memory and output may still hold something of the events between.
	Seen uint64 `json:"seen,omitempty"`
	// First is the offset of the first event that the plugin took.
	First uint64 `json:"first,omitempty"`
	// Folded counts the events that the plugin took, and Fuel what they cost.
	Folded uint64 `json:"folded"`
	Fuel   uint64 `json:"fuel"`
	// RecordBytes is the size of those events, as they were bound.
	RecordBytes uint64 `json:"record_bytes"`

	// Passed counts the dead letters behind Offset, and Letters holds the latest.
	Passed  uint64   `json:"passed"`
	Letters []Letter `json:"letters,omitempty"`
	// Dropped is the offset of the first that Letters no longer holds, or 0.
	Dropped uint64 `json:"dropped,omitempty"`
	// Skipped lists those among them that an operator skipped.
	Skipped []uint64 `json:"skipped,omitempty"`
	// Halt is the dead letter that the projection has stopped before. It is not
	// stored, so a restart with a higher limit gets past it.
	Halt *Letter `json:"-"`

	// Careful is set by the first trap: see fold.applyCarefully.
	Careful bool `json:"careful,omitempty"`
	// Tallies follow the manifest's reads.
	Tallies []Tally `json:"tallies"`
	// Overcounted means that they and Folded may still count erased events: see [Engine.Recount].
	Overcounted bool `json:"overcounted,omitempty"`
	// Met follows them too, once a declaration that [bind.Read.Watches] types has met one. It is never changed in place.
	Met []MetTypes `json:"met,omitempty"`
}

func newState(binder *bind.Binder) State {
	return State{Tallies: make([]Tally, len(binder.Reads))}
}

// fillFields gives every tally its fields, for readers outside the fold.
func (s *State) fillFields(binder *bind.Binder) {
	for i := range s.Tallies {
		s.Tallies[i].makeFields(len(binder.Reads[i].Fields))
	}
}

// fits reports whether a stored state has the shape that binder needs.
func (s *State) fits(binder *bind.Binder) bool {
	return (len(s.Met) == 0 || len(s.Met) == len(binder.Reads)) && slices.EqualFunc(s.Tallies, binder.Reads, func(t Tally, r *bind.Read) bool {
		return len(t.Fields) == 0 || len(t.Fields) == len(r.Fields)
	})
}

func (s *State) clone() State {
	c := *s
	c.Letters, c.Skipped, c.Tallies = slices.Clone(s.Letters), slices.Clone(s.Skipped), slices.Clone(s.Tallies)
	for i := range c.Tallies {
		c.Tallies[i].Fields = slices.Clone(c.Tallies[i].Fields)
	}
	return c
}

// glance returns a copy whose counts stay as they are, at less cost than clone.
// Its streaks are not to be read.
func (s *State) glance() State {
	c := *s
	c.Tallies = slices.Clone(s.Tallies)
	return c
}

// unfit returns a prefix declaration that has met events and fitted none, or nil.
func (s *State) unfit(binder *bind.Binder) *bind.Read {
	for i, tally := range s.Tallies {
		if read := binder.Reads[i]; tally.PassesOverAll(read) {
			return read
		}
	}
	return nil
}

// reach returns the last offset whose event the state may hold something of.
func (s *State) reach() uint64 { return max(s.Offset, s.Seen) }

// DeadLetters counts the events left out, with the one that halts.
func (s *State) DeadLetters() uint64 {
	if s.Halt != nil {
		return s.Passed + 1
	}
	return s.Passed
}

// work estimates what folding has cost so far, in ordinary events.
func (s *State) work() uint64 {
	const fuelPerEvent = 100_000
	return s.Folded + s.Passed + s.Fuel/fuelPerEvent
}

// Tally counts the events of one declaration.
type Tally struct {
	// Events counts those of its type, and Fit those that could be bound.
	Events uint64 `json:"events"`
	Fit    Streak `json:"fit"`
	// Fields follow the read's fields, and count among the events that fit. A fold has
	// none until one fits, since they would be much of what a small tenant holds.
	Fields []Streak `json:"fields"`
	// FirstMisfit is the first event that could not be bound, whether it was a
	// dead letter or was passed over.
	FirstMisfit *Letter `json:"first_misfit,omitempty"`
}

func (t *Tally) makeFields(count int) {
	if len(t.Fields) == 0 {
		t.Fields = make([]Streak, count)
	}
}

// PassesOverAll reports whether a prefix declaration has fitted none of its
// events. That is drift, though no dead letter shows it. "*" spans every writer,
// so it may well find nothing that fits.
func (t *Tally) PassesOverAll(read *bind.Read) bool {
	return read.Wildcard && read.EventType != "*" && read.Rare == "" && t.Fit.Count == 0 && t.FirstMisfit != nil
}

// Streak counts the events in a series that had something.
type Streak struct {
	Count uint64 `json:"count"`
	// Last is the place in the series, from 1, of the last that had it.
	Last uint64 `json:"last"`
}

func (s *Streak) mark(place uint64) {
	if s.Last != place {
		s.Count, s.Last = s.Count+1, place
	}
}
