package users

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	// TypeRecord is the one event of a space that holds its user's id. It is erased with the user's last memory.
	TypeRecord   = "memrt.user.recorded"
	recordEntity = "memrt:user"
	recordFormat = 1
)

// Record says whose a space is.
type Record struct {
	Format int       `json:"format"`
	ID     string    `json:"user_id"`
	Since  time.Time `json:"-"`
}

// ReadRecord returns a space's record, whose ID is empty if there is none.
func ReadRecord(ctx context.Context, l log.Log, space string) (r Record, _ error) {
	for e, err := range l.Read(ctx, space, log.Filter{EntityID: recordEntity}) {
		if err != nil {
			return r, err
		}
		if err := log.Decode(&e, &r, recordFormat); err != nil {
			return Record{}, err
		}
		r.Since = e.RecordedAt
		break
	}
	return r, nil
}

// KeepRecord gives a space that has events a record, unless it has one.
func KeepRecord(ctx context.Context, l log.Log, space, id string) error {
	if records, err := l.CountTypes(ctx, space, TypeRecord); err != nil || records > 0 {
		return err
	}
	if events, err := l.CountTypes(ctx, space, "*"); err != nil || events == 0 {
		return err
	}
	payload, _ := json.Marshal(Record{Format: recordFormat, ID: id}) // It has only a number and a string.
	_, err := l.Append(ctx, space, []event.Event{{ID: event.NewID(), Type: TypeRecord, EntityID: recordEntity, Payload: payload}})
	return err
}

// Tenants returns the sorted tenants of some stored names. One may have events only in its users' spaces.
func Tenants(names []string) []string {
	tenants := make([]string, len(names))
	for i, name := range names {
		tenants[i] = Tenant(name)
	}
	tenants = slices.Compact(tenants)
	slices.Sort(tenants)
	return slices.Compact(tenants)
}
