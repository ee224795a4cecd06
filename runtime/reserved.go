package runtime

import (
	"context"
	"fmt"
	"strings"

	"github.com/memrt/memrt/runtime/event"
)

const (
	// reservedName begins the ids and entities of the runtime's own events. Many can
	// be foreseen, so a writer that took one could keep out another's embedding, or
	// the stand-in that keeps an old value hidden after an erasure.
	reservedName = "memrt:"
	standInName  = reservedName + "stand-in:"
)

// checkReserved refuses an event that takes one of the runtime's names. The entity
// of approved records is for checkClaims to judge.
func checkReserved(e *event.Event, standIns bool) error {
	var field string
	switch {
	case strings.HasPrefix(e.EntityID, reservedName) && e.EntityID != event.RecordsEntity:
		field = "entity_id"
	case strings.HasPrefix(e.ID, reservedName) && (!standIns || !strings.HasPrefix(e.ID, standInName)):
		field = "id"
	default:
		return nil
	}
	return &event.Error{Kind: ErrInvalid, Field: field, Reason: fmt.Sprintf(
		"cannot begin with %q, which is kept for the runtime's own events: choose another", reservedName)}
}

// mayReplayStandIns lets whoever may erase append what [Store.Events] listed, which
// includes the stand-ins of erasures.
func mayReplayStandIns(ctx context.Context, route string) bool {
	token := TokenOf(ctx)
	return route == "" && token.Has(RightAdmin) && len(callerOf(ctx).Projects) == 0
}
