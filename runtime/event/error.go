package event

import (
	"errors"
	"fmt"
)

// The kinds of refusal. Test for them with [errors.Is].
var (
	// ErrInvalid means that the input is malformed or breaks a schema.
	ErrInvalid = errors.New("invalid")
	// ErrTooLarge means that the input is past a stated limit.
	ErrTooLarge = errors.New("too large")
	// ErrConflict means that an id is taken by other content, or that an
	// entity is not at the expected offset or version.
	ErrConflict = errors.New("conflict")
)

// Error says which event made a batch fail. None of the batch was stored.
type Error struct {
	// Kind is ErrInvalid, ErrTooLarge or ErrConflict.
	Kind error
	// Index is the event's place in its batch, from zero.
	Index int
	// Field is a path such as "payload.speaker", or empty for the whole event.
	Field string
	// Reason continues the sentence that Field begins.
	Reason string
	// Versions is set if the event's ExpectedVersion was not met.
	Versions *Versions
}

// Versions holds the version that a writer expected of an entity, and the one that it has.
type Versions struct{ Expected, Current uint64 }

// Conflict returns the refusal of the event at an index of its batch.
func (v Versions) Conflict(index int, entityID string) *Error {
	return &Error{Kind: ErrConflict, Index: index, Field: "expected_version", Versions: &v, Reason: fmt.Sprintf(
		"is %d, but entity %q is at version %d; read the entity again and retry with that version", v.Expected, entityID, v.Current)}
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Reason
	}
	return fmt.Sprintf("%s %s", e.Field, e.Reason)
}

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }
