package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/inflight"
)

// The kinds of failure that only HTTP has.
var (
	// ErrUnreachable means that a call did not begin.
	ErrUnreachable = errors.New("the server cannot be reached")
	// ErrBusy means that a call waited for room in vain, and changed nothing.
	ErrBusy = inflight.ErrBusy
	// ErrMethod means that a path has routes, but none for the method.
	ErrMethod = errors.New("method not allowed")
)

// ProblemType is the media type of a Problem.
const ProblemType = "application/problem+json"

const typePrefix = "urn:memrt:problem:"

// kinds is in order of precedence, for an error that fits several.
var kinds = []struct {
	err    error
	name   string
	status int
	title  string
}{
	{ErrUnreachable, "stopping", http.StatusServiceUnavailable, "The server is stopping"},
	{ErrBusy, "busy", http.StatusServiceUnavailable, "The server is busy with other large requests"},
	{fault.ErrClosed, "closed", http.StatusServiceUnavailable, "The store was closed"},
	{fault.ErrOutcomeUnknown, "outcome-unknown", http.StatusServiceUnavailable, "The write may or may not be stored"},
	{fault.ErrUnavailable, "unavailable", http.StatusServiceUnavailable, "The log cannot be reached"},
	{fault.ErrDamaged, "damaged", http.StatusInternalServerError, "Stored data is damaged"},
	{fault.ErrContract, "contract", http.StatusUnprocessableEntity, "A contract is broken"},
	{fault.ErrTooLarge, "too-large", http.StatusRequestEntityTooLarge, "The request is past a limit"},
	{fault.ErrConflict, "conflict", http.StatusConflict, "The request contradicts what is stored"},
	{fault.ErrExpired, "expired", http.StatusGone, "The cursor no longer holds"},
	{fault.ErrNotFound, "not-found", http.StatusNotFound, "There is no such thing"},
	{fault.ErrInvalid, "invalid", http.StatusBadRequest, "The request is invalid"},
	{access.ErrUnauthenticated, "unauthenticated", http.StatusUnauthorized, "The request needs a valid token"},
	{access.ErrRateLimited, "rate-limited", http.StatusTooManyRequests, "The tenant is past its rate"},
	{fault.ErrForbidden, "forbidden", http.StatusForbidden, "The request is forbidden"},
	{ErrMethod, "method-not-allowed", http.StatusMethodNotAllowed, "The method is not allowed"},
	{context.DeadlineExceeded, "timeout", http.StatusGatewayTimeout, "A wait ran out"},
}

// Problem is an error as RFC 9457 problem details.
type Problem struct {
	Type   string `json:"type" doc:"The kind of failure, as urn:memrt:problem:KIND."`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`

	Message string `json:"message,omitempty" doc:"The store's own words, where detail adds to them."`
	Stored  *int   `json:"stored,omitempty" doc:"0 for a refused append: nothing of it was stored."`
	Index   *int   `json:"index,omitempty" doc:"The refused event's place in its batch, from 0."`
	Field   string `json:"field,omitempty" doc:"The refused field, such as payload.speaker."`
	Reason  string `json:"reason,omitempty" doc:"What is wrong with that event or field."`

	// These three are the body of AllSource's version conflict, which its writers read.
	Code            string  `json:"error,omitempty" doc:"version_conflict, if expected_version was not met."`
	ExpectedVersion *uint64 `json:"expected_version,omitempty"`
	CurrentVersion  *uint64 `json:"current_version,omitempty"`

	RetryAfterSeconds int `json:"retry_after_seconds,omitempty" doc:"As the Retry-After header."`
}

// NewProblem describes an error. For an append, it says what was stored where
// that is certain: a failed disk may have kept the batch.
func NewProblem(err error, appends bool) *Problem {
	p := &Problem{Type: typePrefix + "internal", Title: "The server failed", Status: http.StatusInternalServerError, Detail: err.Error()}
	for _, kind := range kinds {
		if errors.Is(err, kind.err) {
			p.Type, p.Title, p.Status = typePrefix+kind.name, kind.title, kind.status
			break
		}
	}
	if refusal, ok := errors.AsType[*event.Error](err); ok {
		p.Index, p.Field, p.Reason = &refusal.Index, refusal.Field, refusal.Reason
		if v := refusal.Versions; v != nil {
			p.Code, p.ExpectedVersion, p.CurrentVersion = "version_conflict", &v.Expected, &v.Current
		}
		if appends {
			p.Detail = fmt.Sprintf("the event at index %d: %s", refusal.Index, p.Detail)
		}
	}
	if limited, ok := errors.AsType[*access.RateError](err); ok {
		p.RetryAfterSeconds = int(limited.RetryAfter / time.Second)
	}
	if appends && (p.Status < http.StatusInternalServerError || errors.Is(err, ErrBusy)) {
		p.Stored = new(0)
		p.Detail += "; nothing of the batch was stored"
	}
	if p.Detail != err.Error() {
		p.Message = err.Error()
	}
	return p
}

// Err returns an error with the kind and the message of the one described.
func (p *Problem) Err() error {
	message := cmp.Or(p.Message, p.Detail, p.Title)
	for _, kind := range kinds {
		if p.Type == typePrefix+kind.name {
			return fault.New(p.detailed(kind.err), "%s", message)
		}
	}
	return errors.New(message)
}

// detailed returns the typed error that the problem's other fields make of its kind.
func (p *Problem) detailed(kind error) error {
	switch {
	case p.RetryAfterSeconds > 0:
		return &access.RateError{RetryAfter: time.Duration(p.RetryAfterSeconds) * time.Second}
	case p.Index != nil:
		return &event.Error{Kind: kind, Index: *p.Index, Field: p.Field, Reason: p.Reason, Versions: p.versions()}
	default:
		return kind
	}
}

func (p *Problem) versions() *event.Versions {
	if p.ExpectedVersion == nil || p.CurrentVersion == nil {
		return nil
	}
	return &event.Versions{Expected: *p.ExpectedVersion, Current: *p.CurrentVersion}
}

// Error lets a Problem travel as an error.
func (p *Problem) Error() string { return p.Detail }

// Header returns the headers of the reply that carries the problem.
func (p *Problem) Header() http.Header {
	header := http.Header{"Content-Type": {ProblemType}}
	if p.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", `Bearer realm="memrt"`)
	}
	if p.RetryAfterSeconds > 0 {
		header.Set("Retry-After", strconv.Itoa(p.RetryAfterSeconds))
	}
	return header
}
