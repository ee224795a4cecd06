package imports

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// CheckHistoryRequest names what an import has found.
type CheckHistoryRequest struct {
	Tenant string `json:"-"`
	// Prefix begins the id of everything that this import stores, which tells that from what hooks captured.
	Prefix string        `json:"prefix"`
	Items  []HistoryItem `json:"items"`
}

// HistoryItem is an observation or an event, with its session if it is part of one.
type HistoryItem struct {
	ID      string `json:"id"`
	Session string `json:"session,omitempty"`
}

// HistoryState says whether an item is to be imported, or why not.
type HistoryState string

// Only a new item is to be imported.
const (
	HistoryNew HistoryState = "new"
	// HistoryKnown means that the item is stored, or was forgotten by itself.
	HistoryKnown HistoryState = "known"
	// HistoryCaptured and HistoryForgotten hold for an item's whole session.
	HistoryCaptured  HistoryState = "captured"
	HistoryForgotten HistoryState = "forgotten"
)

// HistoryChecked has a state for each item, in their order.
type HistoryChecked struct {
	States []HistoryState `json:"states"`
	// Projects holds those of the stored items that the caller may read. An empty name stands for none.
	Projects []string `json:"projects,omitempty"`
}

// CheckHistory stores nothing, and says which items of a transcript are new. None is, in
// a session that hooks have captured or that was forgotten, since a hook gives the same
// turn another id. A session's events have the entity "session:ID".
func (s *Service) CheckHistory(ctx context.Context, request CheckHistoryRequest) (HistoryChecked, error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return HistoryChecked{}, err
	}
	if len(request.Items) > event.MaxBatchEvents {
		return HistoryChecked{}, fault.TooLarge("there are %d items, past the limit of %d: split them", len(request.Items), event.MaxBatchEvents)
	}
	if err := s.Spool.Admit(ctx, tenant); err != nil {
		return HistoryChecked{}, err
	}
	states, sessions := make([]HistoryState, len(request.Items)), map[string]HistoryState{"": HistoryNew}
	var projects []string
	caller, token := access.CallerOf(ctx), access.TokenOf(ctx)
	for i, item := range request.Items {
		if sessions[item.Session] == "" {
			if sessions[item.Session], err = s.sessionState(ctx, tenant, item.Session, request.Prefix); err != nil {
				return HistoryChecked{}, err
			}
		}
		states[i] = sessions[item.Session]
		if states[i] != HistoryNew {
			continue
		}
		switch stored, err := s.Log.ByID(ctx, tenant, item.ID); {
		case err == nil:
			states[i] = HistoryKnown
			project := scope.Stated(&stored, rules.Project)
			if token.Has(access.RightRead) && caller.Has(project) && !slices.Contains(projects, project) {
				projects = append(projects, project)
			}
		case errors.Is(err, log.ErrForgotten):
			states[i] = HistoryKnown
		case !errors.Is(err, fault.ErrNotFound):
			return HistoryChecked{}, err
		}
	}
	return HistoryChecked{states, projects}, nil
}

// sessionState goes by the newest step, since no import adds to a session after a hook has.
func (s *Service) sessionState(ctx context.Context, tenant, session, prefix string) (HistoryState, error) {
	steps := log.Filter{EntityID: captured.Entity(session), Types: []string{captured.TypeShaped, event.TypeMessageRecorded}, Reverse: true}
	for newest, err := range access.View(ctx, s.Log, tenant).Read(ctx, steps) {
		if strings.HasPrefix(newest.ID, prefix) {
			return HistoryNew, err
		}
		return HistoryCaptured, err
	}
	if erased, err := s.Log.HasErased(ctx, tenant, steps.EntityID); err != nil || erased {
		return HistoryForgotten, err
	}
	return HistoryNew, nil
}
