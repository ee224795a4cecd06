package runtime

import (
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// The kinds of failure. Test for them with [errors.Is]. An append that is
// refused because of one event also fits errors.As with an *event.Error.
var (
	// ErrInvalid means that the request is malformed.
	ErrInvalid = event.ErrInvalid
	// ErrTooLarge means that the request is past a stated limit.
	ErrTooLarge = event.ErrTooLarge
	// ErrConflict means that the request contradicts what is stored.
	ErrConflict = event.ErrConflict
	// ErrNotFound means that there is no such event, plugin or query.
	ErrNotFound = log.ErrNotFound
	// ErrContract means that a plugin or a schema does not fit the other side.
	// The request's Force overrides it.
	ErrContract = errors.New("broken contract")
	// ErrForbidden means that the caller may not do that.
	ErrForbidden = errors.New("forbidden")
	// ErrUnavailable means that the log's brokers did not answer in time.
	ErrUnavailable = log.ErrUnavailable
	// ErrOutcomeUnknown comes with ErrUnavailable if the write may have been
	// stored. Sending it again with the same ids is safe.
	ErrOutcomeUnknown = log.ErrOutcomeUnknown
	// ErrOwned means that another process, or another Store, has the directory.
	ErrOwned = errors.New("the data directory is in use")
	// ErrClosed means that the store was closed.
	ErrClosed = log.ErrClosed
	// ErrDamaged means that stored data fails its checks.
	ErrDamaged = log.ErrDamaged
)

// failure has a kind that its message does not spell out.
type failure struct {
	kind, cause error
}

func (f *failure) Error() string   { return f.cause.Error() }
func (f *failure) Unwrap() []error { return []error{f.kind, f.cause} }

func fail(kind error, format string, args ...any) error {
	return &failure{kind, fmt.Errorf(format, args...)}
}
