// Package parts stores a run of events that need not be atomic, in a log that may take less
// at once than [event.MaxBatchBytes]. Of memrt it imports only runtime/event.
package parts

import (
	"errors"

	"github.com/memrt/memrt/runtime/event"
)

// Store calls store with all the items, each of which stands for an event. If they are too
// large together, it calls it with as many at a time as fit, in order. The Index of an
// [*event.Error] that it returns counts from the first item.
func Store[T any](items []T, store func(part []T) error) error {
	for done, end := 0, len(items); done < len(items); {
		err := store(items[done:end])
		refusal, refused := errors.AsType[*event.Error](err)
		switch {
		case err == nil:
			done, end = end, len(items)
		case !refused:
			return err
		case errors.Is(err, event.ErrTooLarge) && refusal.Index > 0 && done+refusal.Index < end:
			end = done + refusal.Index
		default:
			refusal.Index += done
			return err
		}
	}
	return nil
}
