package trust

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

const recordFormat = 1

// Record is one revision of an approved decision or procedure.
type Record struct {
	Name string `json:"name"`
	// Kind is "decision" or "procedure".
	Kind     string           `json:"kind"`
	Text     string           `json:"text"`
	Owner    string           `json:"owner"`
	Revision int              `json:"revision"`
	Evidence []event.Evidence `json:"evidence,omitempty"`
	// Lesson is the id of the candidate that it was promoted from.
	Lesson  string `json:"lesson,omitempty"`
	Project string `json:"project,omitempty"`
	// Status is "current", "superseded", "withdrawn" or, for a retry, "forgotten".
	Status  string `json:"status"`
	EventID string `json:"event_id"`
	Offset  uint64 `json:"offset"`
	// ApprovedBy names the token, and is empty for the store's owner.
	ApprovedBy string    `json:"approved_by,omitempty"`
	ApprovedAt time.Time `json:"approved_at,omitzero"`
}

const (
	recordCurrent    = "current"
	recordSuperseded = "superseded"
	recordWithdrawn  = "withdrawn"
	recordForgotten  = "forgotten"
)

// recordPayload is an observation or a correction with more members, so that
// recall, facts and erasure treat a record as they do any claim.
type recordPayload struct {
	Key        string           `json:"key"`
	Value      string           `json:"value"`
	Supersedes string           `json:"supersedes,omitempty"`
	Format     int              `json:"format"`
	Kind       string           `json:"kind"`
	Owner      string           `json:"owner"`
	Revision   int              `json:"revision"`
	Evidence   []event.Evidence `json:"evidence,omitempty"`
	Lesson     string           `json:"lesson,omitempty"`
}

func (p recordPayload) EventType() string {
	if p.Supersedes == "" {
		return event.TypeMemoryObserved
	}
	return event.TypeMemoryCorrected
}

// recordOf reads an observation or a correction that is stamped as approved.
func recordOf(e *event.Event) (Record, error) {
	var p recordPayload
	if err := log.Decode(e, &p, recordFormat); err != nil {
		return Record{}, err
	}
	return Record{
		Name: p.Key, Kind: p.Kind, Text: p.Value, Owner: p.Owner, Revision: p.Revision, Evidence: p.Evidence, Lesson: p.Lesson,
		Project: scope.Stated(e, rules.Project), Status: recordCurrent,
		EventID: e.ID, Offset: e.Offset, ApprovedBy: e.Stamp.Writer, ApprovedAt: e.RecordedAt,
	}, nil
}

// revisions returns the revisions up to an offset, oldest first: of one name, or
// with none of all. Only the stamp makes an event one.
func (s *Service) revisions(ctx context.Context, tenant, name string, through uint64) (records []Record, _ error) {
	if through == 0 {
		return nil, nil
	}
	places := map[string]int{}
	for e, err := range s.Log.Read(ctx, tenant, log.Filter{EntityID: event.RecordsEntity, Through: through}) {
		if err != nil {
			return nil, err
		}
		// Only approvals and the stand-ins of erasure are stored here.
		target, _ := log.Supersedes(&e)
		if i, ends := places[target]; ends && e.Type == event.TypeMemoryCorrected {
			records[i].Status = recordSuperseded
		} else if ends {
			records[i].Status = recordWithdrawn
		}
		if key, ok := log.ClaimedKey(&e); ok && e.Standing() == event.StandingApproved && cmp.Or(name, key) == key {
			record, err := recordOf(&e)
			if err != nil {
				return nil, err
			}
			places[e.ID], records = len(records), append(records, record)
		}
	}
	return records, nil
}

// RecordsRequest asks for approved records and candidate lessons.
type RecordsRequest struct {
	Tenant string
	// Name asks for every revision of one record, and for no lessons.
	Name string
	AsOf timeline.AsOf
	// Cursor continues from an earlier page.
	Cursor uint64
	// Limit bounds each list. It is 100 by default and at most 10,000.
	Limit int
}

// Records is a page of what has been approved, and of what waits. Both are oldest first.
type Records struct {
	Records []Record `json:"records"`
	Lessons []Lesson `json:"lessons"`
	// Cursor, unless zero, asks for the next page.
	Cursor uint64 `json:"cursor,omitempty"`
}

// Records lists the current revision of each approved record, apart from the
// candidate lessons.
func (s *Service) Records(ctx context.Context, request RecordsRequest) (Records, error) {
	if request.Limit < 0 || request.Limit > reads.MaxPageEvents {
		return Records{}, fault.Invalid("limit is %d, but a page holds 1 to %d: follow the cursor for more", request.Limit, reads.MaxPageEvents)
	}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, 0)
	if err != nil {
		return Records{}, err
	}
	all, err := s.revisions(ctx, at.Tenant, request.Name, at.Offset)
	if err != nil {
		return Records{}, err
	}
	page := recordsPage{Records: Records{Records: []Record{}, Lessons: []Lesson{}}, limit: cmp.Or(request.Limit, reads.DefaultPageEvents)}
	caller, promoted := access.CallerOf(ctx), map[string]bool{}
	for _, r := range all {
		promoted[r.Lesson] = true
		if r.Offset > request.Cursor && (request.Name != "" || r.Status == recordCurrent) &&
			caller.Has(r.Project) && page.takes(len(page.Records.Records), r.Offset, len(r.Text)) {
			page.Records.Records = append(page.Records.Records, r)
		}
	}
	if request.Name == "" && at.Offset > request.Cursor {
		err = s.listLessons(ctx, at.Tenant, log.Filter{After: request.Cursor, Through: at.Offset}, promoted, &page)
	}
	// The lessons may have ended the page sooner than the records did.
	page.Records.Records = slices.DeleteFunc(page.Records.Records, func(r Record) bool { return page.past(r.Offset) })
	return page.Records, err
}

func (s *Service) listLessons(ctx context.Context, tenant string, span log.Filter, promoted map[string]bool, page *recordsPage) error {
	span.Types, page.sizeBytes = []string{event.TypeLessonProposed}, 0
	for e, err := range access.View(ctx, s.Log, tenant).Read(ctx, span) {
		if err != nil || page.past(e.Offset) {
			return err
		}
		if promoted[e.ID] {
			continue
		}
		ended, err := s.lessonEndedBy(ctx, tenant, &e, span.Through)
		if err != nil {
			return err
		}
		if ended == "" && page.takes(len(page.Lessons), e.Offset, e.Size()) {
			lesson, err := lessonOf(&e)
			if err != nil {
				return err
			}
			page.Lessons = append(page.Lessons, lesson)
		}
	}
	return nil
}

type recordsPage struct {
	Records
	limit, sizeBytes int
}

func (p *recordsPage) past(offset uint64) bool { return p.Cursor != 0 && offset > p.Cursor }

// takes reports whether a list of count items has room for one more. If not, the
// page ends just before that one.
func (p *recordsPage) takes(count int, offset uint64, sizeBytes int) bool {
	p.sizeBytes += sizeBytes
	if !p.past(offset) && (count == p.limit || p.sizeBytes > reads.MaxPageBytes) {
		p.Cursor = offset - 1
	}
	return !p.past(offset)
}
