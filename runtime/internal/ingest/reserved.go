package ingest

import (
	"context"
	"fmt"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
)

const (
	// ReservedName begins the ids and entities of the runtime's own events. Many can
	// be foreseen, so a writer that took one could keep out another's embedding, or
	// the stand-in that keeps an old value hidden after an erasure.
	ReservedName = "memrt:"
	// StandInName begins the id of an event that stands in for an erased correction or deletion.
	StandInName = ReservedName + "stand-in:"
)

// checkReserved refuses an event that takes one of the runtime's names. The entity
// of approved records is for checkClaims to judge.
func checkReserved(e *event.Event, standIns bool) error {
	var field string
	switch {
	case strings.HasPrefix(e.EntityID, ReservedName) && e.EntityID != event.RecordsEntity:
		field = "entity_id"
	case strings.HasPrefix(e.ID, ReservedName) && (!standIns || !strings.HasPrefix(e.ID, StandInName)):
		field = "id"
	default:
		return nil
	}
	return &event.Error{Kind: fault.ErrInvalid, Field: field, Reason: fmt.Sprintf(
		"cannot begin with %q, which is kept for the runtime's own events: choose another", ReservedName)}
}

// mayReplayStandIns lets whoever may erase append what [Store.Events] listed, which
// includes the stand-ins of erasures.
func mayReplayStandIns(ctx context.Context, route string) bool {
	token := access.TokenOf(ctx)
	return route == "" && token.Has(access.RightAdmin) && !access.IsBound(ctx)
}
