// Package fault has the kinds of failure that every feature reports, and the checks
// of a request that several of them make.
//
// It may import runtime/event and the log.
package fault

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
	// ErrExpired means that a cursor no longer holds, and its reader must begin again.
	ErrExpired = errors.New("expired")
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

// Error is a refusal, of a kind that its message does not spell out. A failure of
// the store itself, such as a disk's, is not one.
type Error struct {
	kind, cause error
}

func (f *Error) Error() string { return f.cause.Error() }

// Unwrap returns the kind and the cause.
func (f *Error) Unwrap() []error { return []error{f.kind, f.cause} }

// New returns an [*Error] that fits errors.Is with kind.
func New(kind error, format string, args ...any) error {
	return &Error{kind, fmt.Errorf(format, args...)}
}

// Invalid returns an [ErrInvalid].
func Invalid(format string, args ...any) error { return New(ErrInvalid, format, args...) }

// TooLarge returns an [ErrTooLarge].
func TooLarge(format string, args ...any) error { return New(ErrTooLarge, format, args...) }

// Conflict returns an [ErrConflict].
func Conflict(format string, args ...any) error { return New(ErrConflict, format, args...) }

// NotFound returns an [ErrNotFound].
func NotFound(format string, args ...any) error { return New(ErrNotFound, format, args...) }

// Contract returns an [ErrContract].
func Contract(format string, args ...any) error { return New(ErrContract, format, args...) }

// Forbidden returns an [ErrForbidden].
func Forbidden(format string, args ...any) error { return New(ErrForbidden, format, args...) }

// Unavailable returns an [ErrUnavailable].
func Unavailable(format string, args ...any) error { return New(ErrUnavailable, format, args...) }
