package curation

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	// maxReplaced bounds the earlier versions that come with a memory.
	maxReplaced = 3
	// maxCorrections bounds how far a correction is followed back, to learn its kind.
	maxCorrections = 100
)

// EarlierVersion is what a memory said before it was corrected or edited.
type EarlierVersion struct {
	ID string `json:"id"`
	// Value is as in [ListedMemory].
	Value     json.RawMessage `json:"value"`
	Timestamp time.Time       `json:"timestamp"`
	Standing  event.Standing  `json:"standing"`
}

func (l *listing) replaced(ctx context.Context, e *event.Event, kind MemoryKind) (versions []EarlierVersion, _ error) {
	for len(versions) < maxReplaced {
		earlier, err := l.previous(ctx, e)
		if earlier == nil {
			return versions, err
		}
		text, err := l.Reads.Text(ctx, l.allowed.Point.Tenant, earlier)
		if err != nil {
			return nil, err
		}
		m := memoryOf(earlier, kind, text)
		versions, e = append(versions, EarlierVersion{m.ID, m.Value, m.Timestamp, m.Standing}), earlier
	}
	return versions, nil
}

// original returns the event that a correction goes back to, as far as the caller may see.
func (l *listing) original(ctx context.Context, e *event.Event) (*event.Event, error) {
	for left := maxCorrections; left > 0 && e.Type == event.TypeMemoryCorrected; left-- {
		earlier, err := l.previous(ctx, e)
		if earlier == nil {
			return e, err
		}
		e = earlier
	}
	return e, nil
}

// previous returns what an event corrects, or the version of a node before it. It is nil
// if there is none that the caller may see. A summary is written anew at each turn, and replaces nothing.
func (l *listing) previous(ctx context.Context, e *event.Event) (*event.Event, error) {
	var earlier event.Event
	err := fault.ErrNotFound
	if id, corrects := log.Supersedes(e); corrects {
		earlier, err = l.view.ByID(ctx, id)
	} else if slices.Contains(bind.NodeTypes(), e.Type) && !captured.IsSummary(e) && e.Offset > 1 {
		before := log.Filter{EntityID: e.EntityID, Types: bind.NodeTypes(), Through: e.Offset - 1, Reverse: true}
		for earlier, err = range l.view.Read(ctx, before) {
			break
		}
	}
	isVersion := earlier.EntityID == e.EntityID && earlier.Offset < e.Offset && !log.IsStandIn(&earlier) &&
		earlier.Type != event.TypeNodeDeleted && earlier.Type != event.TypeMemoryRetracted
	switch {
	case errors.Is(err, fault.ErrNotFound) || err == nil && !isVersion:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &earlier, nil
}

// isDisputed asks the index of claims, since a replay would cost as much as the entity has events.
func (l *listing) isDisputed(ctx context.Context, fact *ListedMemory) (bool, error) {
	projects := []string{fact.Project}
	if fact.Project != "" && !access.IsBound(ctx) {
		projects = append(projects, "")
	}
	type verdict struct{ Status string }
	var current struct{ Facts []verdict }
	arguments := map[string]any{"entity_id": fact.EntityID, "key": fact.Key, "projects": projects}
	answer, err := l.Reads.Consult(ctx, abi.RoleClaims, l.allowed.Point, "current", arguments, nil, &current)
	if err != nil {
		return false, err
	}
	l.allowed.Answer = l.allowed.LimitedBy(answer)
	return slices.Contains(current.Facts, verdict{"disputed"}), nil
}
