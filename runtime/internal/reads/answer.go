package reads

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/health"
)

// Answer is a query's result, and how far to trust it.
type Answer struct {
	// Result is null if Status is Unavailable.
	Result json.RawMessage `json:"result"`
	// Offset is how far into the log the answer reaches.
	Offset uint64        `json:"offset"`
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
	// Lag counts the acknowledged events that the answer does not reach.
	Lag         uint64 `json:"lag"`
	DeadLetters uint64 `json:"dead_letters"`
	// Halted means that a projection has stopped, and will not catch up by itself.
	Halted bool `json:"halted,omitempty"`
	// CountsFrom is set once a retention rule has erased events that the plugin reads. Those recorded
	// before it are gone, so its totals are not those of all time. Note says so in words.
	CountsFrom time.Time `json:"counts_from,omitzero"`
	Note       string    `json:"note,omitempty"`

	// skipped holds the offsets of the latest dead letters.
	skipped []uint64
}

// HasSkipped reports whether it lacks any dead letter, a dismissed one too.
func (a Answer) HasSkipped() bool { return a.DeadLetters > 0 || len(a.skipped) > 0 }

// LimitedBy returns the answer, marked with what is lacking in another that it rests on.
func (a Answer) LimitedBy(other Answer) Answer {
	if other.Status == health.OK || strings.Contains(a.Reason, other.Reason) {
		return a
	}
	a.Reason, a.Halted = health.Join(a.Reason, other.Reason), a.Halted || other.Halted
	a.Status = health.Of(a.Status != health.Unavailable, a.Reason)
	a.Offset, a.Lag, a.DeadLetters = min(a.Offset, other.Offset), max(a.Lag, other.Lag), a.DeadLetters+other.DeadLetters
	return a
}
