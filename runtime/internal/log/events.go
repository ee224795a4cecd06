package log

import (
	"errors"
	"iter"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
)

// Supersedes returns the id that a correction or retraction names.
func Supersedes(e *event.Event) (id string, ok bool) {
	if e.Type != event.TypeMemoryCorrected && e.Type != event.TypeMemoryRetracted {
		return "", false
	}
	return bind.StringMember(e.Payload, "supersedes"), true
}

// Original follows corrections and retractions back from an event, to the first that byID still finds.
func Original(e event.Event, byID func(id string) (event.Event, error)) (event.Event, error) {
	for id, ends := Supersedes(&e); ends; id, ends = Supersedes(&e) {
		earlier, err := byID(id)
		if errors.Is(err, ErrNotFound) || err == nil && earlier.Offset >= e.Offset {
			break
		} else if err != nil {
			return event.Event{}, err
		}
		e = earlier
	}
	return e, nil
}

// Where yields the events to keep, and any error.
func Where(events iter.Seq2[event.Event, error], keep func(*event.Event) bool) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for e, err := range events {
			if (err != nil || keep(&e)) && !yield(e, err) {
				return
			}
		}
	}
}
