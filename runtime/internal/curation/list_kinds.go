package curation

import (
	"cmp"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/users"
)

// typesOfKind has the types of event in which each kind is looked for. Records and
// summaries are few among their types, so they are found by other means.
var typesOfKind = map[MemoryKind][]string{
	KindRule:       {captured.TypeRule, event.TypeMemoryCorrected},
	KindPreference: {captured.TypeRule},
	KindDecision:   {captured.TypeRule, event.TypeDecisionRecorded},
	KindRecord:     nil,
	KindNote:       {event.TypeNodeCreated, event.TypeNodeUpdated, event.TypeMemoryCorrected, captured.TypeRule},
	KindFact:       {event.TypeMemoryObserved, event.TypeMemoryCorrected},
	KindSession:    {event.TypeMemoryCorrected},
	KindMessage:    {event.TypeMessageRecorded, event.TypeMemoryCorrected},
	KindLesson:     {event.TypeLessonProposed},
}

// gather finds the events that may be of the kinds wanted, without reading those that may be many.
func (l *listing) gather(ctx context.Context, at projection.Point) error {
	l.allowed = reads.Allowed{Answer: reads.Answer{Status: health.OK}, Offsets: roaring64.New(), Point: at}
	var err error
	if types := l.types(); len(types) > 0 {
		l.allowed, err = l.Reads.Allow(ctx, at, reads.Filter{Project: l.request.Project, Types: types})
	}
	if err == nil && l.wants(KindNote) != l.wants(KindSession) {
		err = l.separateSummaries(ctx)
	}
	if err != nil {
		return err
	}
	return l.addStanding(ctx)
}

func (l *listing) types() (types []string) {
	if len(l.request.Kinds) == 0 {
		return slices.Concat(Lasting, []string{captured.TypeRule})
	}
	for _, kind := range l.request.Kinds {
		types = append(types, typesOfKind[MemoryKind(kind)]...)
	}
	if l.wants(KindMessage) && users.IsSpace(l.allowed.Point.Tenant) {
		types = append(types, event.TypeToolObserved)
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// separateSummaries adds them or takes them out, since they have the same type as notes.
func (l *listing) separateSummaries(ctx context.Context) error {
	filter := reads.Filter{Project: l.request.Project, NodeType: captured.SessionNode, IncludeHidden: l.wants(KindNote)}
	summaries, err := l.Reads.Allow(ctx, l.allowed.Point, filter)
	if err != nil {
		return err
	}
	l.allowed.Answer = l.allowed.LimitedBy(summaries.Answer)
	if l.wants(KindNote) {
		l.allowed.Offsets.AndNot(summaries.Offsets)
	} else {
		l.allowed.Offsets.Or(summaries.Offsets)
	}
	return nil
}

// addStanding adds what every session is told. Of the memories of no project, the index shows only notes beside a project's own.
func (l *listing) addStanding(ctx context.Context) error {
	tenant, project := l.allowed.Point.Tenant, l.request.Project
	pinned, errPinned := l.Pinned(ctx, tenant, project)
	global, errRules := l.Rules(ctx, tenant, "")
	approved, errApproved := l.approvedIn(ctx, tenant, func(own string) bool { return project == "" || own == "" || own == project })
	l.pinned = roaring64.New()
	for i := range pinned {
		l.pinned.Add(pinned[i].Offset)
	}
	for _, e := range slices.Concat(pinned, global, approved) {
		l.allowed.Offsets.Add(e.Offset)
	}
	return cmp.Or(errPinned, errRules, errApproved)
}

// exactKind tells apart what [KindOf] takes for notes. A lesson that became a record has no kind, unless it is pinned.
func (l *listing) exactKind(ctx context.Context, e *event.Event) (MemoryKind, error) {
	if kind := KindOf(e); kind != KindNote {
		return kind, nil
	}
	first, err := l.original(ctx, e)
	switch {
	case err != nil:
		return "", err
	case first.Type == event.TypeMemoryObserved:
		return KindFact, nil // Its key is "text".
	case first.Type == event.TypeMessageRecorded || first.Type == event.TypeToolObserved:
		return KindMessage, nil
	case e.Type != event.TypeLessonProposed:
		return KindNote, nil
	}
	switch promoted, err := l.isPromoted(ctx, e.ID); {
	case !promoted:
		return KindLesson, err
	case l.pinned.Contains(e.Offset):
		return KindNote, nil
	}
	return "", nil
}

func (l *listing) isPromoted(ctx context.Context, lessonID string) (bool, error) {
	if l.promoted == nil {
		l.promoted = map[string]bool{}
		for e, err := range l.Log.Read(ctx, l.allowed.Point.Tenant, log.Filter{EntityID: event.RecordsEntity, Through: l.through}) {
			if err != nil {
				return false, err
			}
			l.promoted[bind.StringMember(e.Payload, "lesson")] = true
		}
	}
	return l.promoted[lessonID], nil
}
