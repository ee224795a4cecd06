package runtime

import (
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// The kinds of failure. Test for them with [errors.Is]. An append that is
// refused because of one event also fits errors.As with an *event.Error.
var (
	// ErrInvalid means that the request is malformed.
	ErrInvalid = fault.ErrInvalid
	// ErrTooLarge means that the request is past a stated limit.
	ErrTooLarge = fault.ErrTooLarge
	// ErrConflict means that the request contradicts what is stored.
	ErrConflict = fault.ErrConflict
	// ErrNotFound means that there is no such event, plugin or query.
	ErrNotFound = fault.ErrNotFound
	// ErrContract means that a plugin or a schema does not fit the other side.
	// The request's Force overrides it.
	ErrContract = fault.ErrContract
	// ErrExpired means that a cursor no longer holds, and its reader must begin again.
	ErrExpired = fault.ErrExpired
	// ErrForbidden means that the caller may not do that.
	ErrForbidden = fault.ErrForbidden
	// ErrUnavailable means that the log's brokers did not answer in time.
	ErrUnavailable = fault.ErrUnavailable
	// ErrOutcomeUnknown comes with ErrUnavailable if the write may have been
	// stored. Sending it again with the same ids is safe.
	ErrOutcomeUnknown = fault.ErrOutcomeUnknown
	// ErrOwned means that another process, or another Store, has the directory.
	ErrOwned = fault.ErrOwned
	// ErrClosed means that the store was closed.
	ErrClosed = fault.ErrClosed
	// ErrDamaged means that stored data fails its checks.
	ErrDamaged = fault.ErrDamaged
	// ErrUnauthenticated means that a call needs a token and has no valid one.
	ErrUnauthenticated = access.ErrUnauthenticated
	// ErrRateLimited means that a tenant has made more requests than its limit
	// allows. The error also fits errors.As with a [*RateError].
	ErrRateLimited = access.ErrRateLimited
)

// RateError says when a refused request may be made again.
type RateError = access.RateError
