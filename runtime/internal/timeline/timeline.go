// Package timeline says how far a tenant's log had got by a time, even if some of
// its events are dated in the future, by an import or by a clock that ran ahead.
//
// Such an event keeps its date. It was there by the time of any later event, and
// while it has none, a sighting in the system tenant stands in for one. That
// leaves the tenant's own log as it was exported, so an import can go on.
//
// It may import the log, package fault and runtime/event.
package timeline

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	typeSighted    = "memrt.clock.sighted"
	sightingFormat = 1
)

// A sighting says that a tenant had reached an offset when it was recorded.
type sighting struct {
	Format int    `json:"format"`
	Offset uint64 `json:"offset"`
}

// Tenant is one tenant's log, looked at now.
type Tenant struct {
	Log  log.Log
	Name string
	Now  time.Time
}

func (t Tenant) entity() string { return fmt.Sprintf("clock:%.16x", sha256.Sum256([]byte(t.Name))) }

func (t Tenant) sightingID(offset uint64) string { return fmt.Sprint(t.entity(), ":", offset) }

// undatedHead returns the head if it is dated in the future and has no sighting, and otherwise 0.
func (t Tenant) undatedHead(ctx context.Context) (uint64, error) {
	for last, err := range t.Log.Read(ctx, t.Name, log.Filter{Reverse: true}) {
		if err != nil || !log.IsAhead(last.RecordedAt, t.Now) {
			return 0, err
		}
		if _, err := t.Log.ByID(ctx, log.SystemTenant, t.sightingID(last.Offset)); !errors.Is(err, log.ErrNotFound) {
			return 0, err
		}
		return last.Offset, nil
	}
	return 0, nil
}

// Sight records that the tenant's events are here now, if their own dates do not say so.
func (t Tenant) Sight(ctx context.Context) error {
	head, err := t.undatedHead(ctx)
	if err != nil || head == 0 {
		return err
	}
	payload, _ := json.Marshal(sighting{sightingFormat, head}) // It has only numbers.
	_, err = t.Log.Append(ctx, log.SystemTenant, []event.Event{{ID: t.sightingID(head), Type: typeSighted, EntityID: t.entity(), Payload: payload}})
	return err
}

// reachedBy returns the last offset that is known to have been there at a time.
func (t Tenant) reachedBy(ctx context.Context, at time.Time) (uint64, error) {
	offset, err := t.Log.OffsetAt(ctx, t.Name, at)
	if err != nil {
		return 0, err
	}
	for e, err := range t.Log.Read(ctx, log.SystemTenant, log.Filter{EntityID: t.entity(), Types: []string{typeSighted}}) {
		if err != nil {
			return 0, err
		}
		var seen sighting
		if err := log.Decode(&e, &seen, sightingFormat); err != nil {
			return 0, err
		}
		if !e.RecordedAt.After(at) {
			offset = max(offset, seen.Offset)
		}
	}
	head, err := t.Log.Head(ctx, t.Name)
	return min(offset, head), err
}

// Of returns a tenant's log, looked at now.
func Of(l log.Log, tenant string) Tenant { return Tenant{Log: l, Name: tenant, Now: time.Now()} }

// AsOf returns the offset that answers a question about a time. It writes nothing.
func (t Tenant) AsOf(ctx context.Context, at time.Time) (uint64, error) {
	if t.Now.Sub(at) <= log.ClockSkew {
		// Whatever is here belongs to the present, sighted or not.
		if head, err := t.undatedHead(ctx); err != nil || head != 0 {
			return head, err
		}
	}
	return t.reachedBy(ctx, at)
}

// OlderThan yields the events of a type pattern that have been stored for longer
// than an age. Where their dates disagree it waits for the later one, since a
// clock that was briefly behind must not make all before it look old.
func (t Tenant) OlderThan(ctx context.Context, age time.Duration, pattern string) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		cutoff := t.Now.Add(-age)
		through, err := t.reachedBy(ctx, cutoff)
		if err != nil {
			yield(event.Event{}, err)
		}
		if err != nil || through == 0 {
			return
		}
		for e, err := range t.Log.Read(ctx, t.Name, log.Filter{Through: through, Types: []string{pattern}}) {
			young := e.RecordedAt.After(cutoff) && !log.IsAhead(e.RecordedAt, t.Now)
			if young || !yield(e, err) {
				return
			}
		}
	}
}
