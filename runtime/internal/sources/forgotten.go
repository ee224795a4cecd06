package sources

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/users"
)

// forgettings is when a tenant last forgot each whole entity, and everything.
type forgettings struct {
	key      log.Key
	entities map[log.Hash]time.Time
	all      time.Time
}

// wasForgotten reports whether a record that has no event is of an entity that was forgotten
// after it was written. A dead letter has nothing for an erasure to find, and must not bring that back.
func (r *resolver) wasForgotten(ctx context.Context, it *item) (_ bool, err error) {
	if r.forgot == nil {
		if r.forgot, err = r.readForgettings(ctx); err != nil {
			return false, err
		}
	}
	at := r.forgot.all
	if len(r.forgot.entities) > 0 {
		at = later(at, r.forgot.entities[r.forgot.key.Hash(it.EntityID)])
	}
	return it.writtenAt.Before(at), nil
}

func (r *resolver) readForgettings(ctx context.Context) (*forgettings, error) {
	f := &forgettings{entities: map[log.Hash]time.Time{}}
	for e, err := range r.Log.Read(ctx, r.tenant, log.Filter{Types: []string{log.TypeKey, log.TypeReceipt}, Borrow: true}) {
		var receipt log.Receipt
		switch cause := bind.StringMember(e.Payload, "cause"); {
		case err != nil:
		case e.Type == log.TypeKey:
			f.key, err = log.ReadKey(&e)
		case cause == log.CauseTenant:
			f.all = e.RecordedAt
		case cause == log.CauseEntity:
			receipt, err = log.ReadReceipt(&e)
		}
		if err != nil {
			return nil, err
		}
		for _, erased := range receipt.Erased {
			f.entities[erased.Entity] = e.RecordedAt
		}
	}
	return f, nil
}

// forgottenElsewhere looks for the event that an earlier mapping may have made of a record,
// in any tenant. It goes by the record's place, as a producer's id means nothing in another.
func (r *resolver) forgottenElsewhere(ctx context.Context, it *item) (bool, error) {
	if r.erasing == nil {
		tenants, err := r.Log.Tenants(ctx)
		if err != nil {
			return false, err
		}
		r.erasing = slices.DeleteFunc(append(tenants, r.tenant), func(tenant string) bool {
			if users.IsSpace(tenant) {
				return true
			}
			_, err := r.Log.ByID(ctx, tenant, log.KeyID)
			return errors.Is(err, log.ErrNotFound)
		})
	}
	for _, tenant := range r.erasing {
		_, _, err := r.lastVersion(ctx, tenant, it.Place.ID(), it.from.reread.Number)
		if errors.Is(err, log.ErrForgotten) {
			return true, nil
		} else if err != nil && !errors.Is(err, log.ErrNotFound) {
			return false, err
		}
	}
	return false, nil
}
