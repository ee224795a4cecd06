// Package health says how far an answer can be relied on, and why no further.
//
// It imports nothing.
package health

// Health says how far an answer can be relied on.
type Health string

// Anything but OK comes with a reason.
const (
	// OK means that the answer covers every acknowledged event.
	OK Health = "ok"
	// Partial means that the answer is behind, or leaves out dead letters.
	Partial Health = "partial"
	// Unavailable means that there is no answer.
	Unavailable Health = "unavailable"
)

// Join puts two reasons together. Either may be empty.
func Join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "; " + b
}

// Of returns the health of an answer, or of the lack of one, given what it lacks.
func Of(answered bool, reason string) Health {
	switch {
	case !answered:
		return Unavailable
	case reason != "":
		return Partial
	default:
		return OK
	}
}
