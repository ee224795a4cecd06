package trust

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/redact"
)

// ApproveRequest makes, revises or withdraws an approved record. A revision keeps
// the kind, owner and project that it does not give.
type ApproveRequest struct {
	Tenant string `json:"-"`
	// Name is unique in the tenant.
	Name string `json:"name"`
	// Kind is "decision" or "procedure".
	Kind string `json:"kind,omitempty"`
	// Text is that of Lesson by default, or else that of the revision before.
	Text string `json:"text,omitempty"`
	// Lesson is the id of a candidate to promote. Its evidence and project come with it.
	Lesson string `json:"lesson,omitempty"`
	// Owner is who answers for the record.
	Owner    string           `json:"owner,omitempty"`
	Evidence []event.Evidence `json:"evidence,omitempty"`
	Project  string           `json:"project,omitempty"`
	// Withdraw ends the current revision with none in its place, for a Reason.
	Withdraw bool   `json:"withdraw,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// ExpectedRevision refuses the approval unless this is the current one. Zero means none.
	ExpectedRevision *int `json:"expected_revision,omitempty"`
	// ID names the event. With it, a retry stores nothing twice.
	ID string `json:"id,omitempty"`
}

// Approve stores an approved decision or procedure, and ends its revision before.
// It is the only way to the standing "approved". Whoever authenticates a caller
// must check its right to approve, as package server does.
func (s *Service) Approve(ctx context.Context, request ApproveRequest) (record Record, err error) {
	if access.IsThroughMCP(ctx) {
		return Record{}, fault.Forbidden("an agent cannot approve a record: propose a lesson")
	}
	request.ID = cmp.Or(request.ID, event.NewID())
	if request.Tenant, err = fault.Tenant(request.Tenant); err == nil {
		err = request.check()
	}
	if err != nil {
		return Record{}, err
	}
	if request.Evidence, err = s.resolveEvidence(ctx, request.Tenant, request.Evidence); err != nil {
		return Record{}, err
	}
	if request.Lesson, err = s.Reads.ResolveID(ctx, request.Tenant, request.Lesson, reads.ToEnd); err != nil {
		return Record{}, err
	}
	for range maxAttempts {
		record, err = s.approve(ctx, request)
		if !wasOvertaken(err) {
			return record, err
		}
	}
	return Record{}, fault.Conflict("other writes to %s overtook this approval %d times: try again", event.RecordsEntity, maxAttempts)
}

func (r *ApproveRequest) check() error {
	switch {
	case strings.TrimSpace(r.Name) == "" || r.Name == event.TextKey:
		return fault.Invalid("%q cannot name a record: give a name such as release-checklist", r.Name)
	case !slices.Contains([]string{"", "decision", "procedure"}, r.Kind):
		return fault.Invalid("kind is %.80q: it is decision or procedure", r.Kind)
	case r.Withdraw && (r.Kind+r.Text+r.Lesson+r.Owner+r.Project != "" || len(r.Evidence) > 0):
		return fault.Invalid("a withdrawal takes only a name and a reason")
	case !r.Withdraw && r.Reason != "":
		return fault.Invalid("reason is for a withdrawal: give evidence instead")
	case !r.Withdraw && redact.Text(r.Name+"\n"+r.Owner) != r.Name+"\n"+r.Owner:
		return fault.Invalid("the name or the owner holds what looks like a credential or a private span: choose another")
	case r.Text != "" && strings.TrimSpace(r.Text) == "":
		return fault.Invalid("the text is blank")
	}
	return cmp.Or(event.CheckName("name", r.Name), event.CheckName("owner", r.Owner), fault.CheckText(r.Text, r.Project, r.Reason))
}

func (s *Service) approve(ctx context.Context, r ApproveRequest) (Record, error) {
	head, err := s.Log.Head(ctx, r.Tenant)
	if err != nil {
		return Record{}, err
	}
	revisions, err := s.revisions(ctx, r.Tenant, r.Name, head)
	if err != nil {
		return Record{}, err
	}
	var last Record
	if len(revisions) > 0 {
		last = revisions[len(revisions)-1]
		if caller := access.CallerOf(ctx); !caller.Has(last.Project) {
			return Record{}, fault.Forbidden("the name %.200q is taken outside this caller's projects: choose another", r.Name)
		}
	}
	if record, retried, err := s.retriedApproval(ctx, r, revisions); retried || err != nil {
		return record, err
	}
	e, err := s.approval(ctx, r, last)
	if err != nil {
		return Record{}, err
	}
	e.ExpectedOffset = &head
	batch, err := s.Ingest.Admit(ctx, r.Tenant, event.RouteApproval, []event.Event{e})
	if err != nil {
		return Record{}, err
	}
	batch[0].Stamp.Standing = event.StandingApproved
	appended, err := s.Ingest.Store(ctx, r.Tenant, batch)
	last.Status = recordWithdrawn
	if err != nil {
		return Record{}, err
	} else if r.Withdraw {
		return last, nil
	}
	if e, err = s.Log.ByOffset(ctx, r.Tenant, appended.LastOffset); err != nil {
		return Record{}, err
	}
	return recordOf(&e)
}

// retriedApproval answers a request whose id the log knows, from what it stored.
// To build that event again would take a lesson or a revision that may be gone.
func (s *Service) retriedApproval(ctx context.Context, r ApproveRequest, revisions []Record) (_ Record, retried bool, _ error) {
	stored, err := s.Log.ByID(ctx, r.Tenant, r.ID)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return Record{Name: r.Name, EventID: r.ID, Status: recordForgotten}, true, nil
	case errors.Is(err, fault.ErrNotFound):
		return Record{}, false, nil
	case err != nil:
		return Record{}, false, err
	}
	withdrawn, _ := log.Supersedes(&stored)
	for _, made := range revisions {
		if r.Withdraw && stored.Type == event.TypeMemoryRetracted && made.EventID == withdrawn || !r.Withdraw && made.EventID == r.ID && r.made(made) {
			return made, true, nil
		}
	}
	return Record{}, true, fault.Conflict("the id %.200q belongs to an event with other content: give this approval a new id", r.ID)
}

// made reports whether a record has all that the request gives.
func (r *ApproveRequest) made(record Record) bool {
	fits := func(given, stored string) bool { return given == "" || redact.Text(given) == redact.Text(stored) }
	sameEvidence := func(given, stored event.Evidence) bool {
		return given.EventID == stored.EventID && fits(given.Reference, stored.Reference) && fits(given.Version, stored.Version)
	}
	return fits(r.Text, record.Text) && fits(r.Kind, record.Kind) && fits(r.Owner, record.Owner) && fits(r.Project, record.Project) &&
		r.Lesson == record.Lesson && slices.EqualFunc(r.Evidence, record.Evidence[:min(len(r.Evidence), len(record.Evidence))], sameEvidence)
}

// approval makes the event that follows a record's last revision, if it has one.
func (s *Service) approval(ctx context.Context, r ApproveRequest, last Record) (e event.Event, err error) {
	var current Record
	if last.Status == recordCurrent {
		current = last
	}
	metadata := recordMetadata{Project: last.Project}
	var payload event.Payload = event.MemoryRetracted{Key: r.Name, Supersedes: current.EventID, Reason: metadata.sanitised(r.Reason)}
	switch {
	case r.ExpectedRevision != nil && *r.ExpectedRevision != current.Revision:
		err = fault.Conflict("`expected_revision` is %d, but that of %.200q is %d: read it again", *r.ExpectedRevision, r.Name, current.Revision)
	case r.Withdraw && current.EventID == "":
		err = fault.NotFound("there is no current record %.200q to withdraw: memrt records lists them", r.Name)
	case !r.Withdraw:
		payload, metadata, err = s.revise(ctx, r, last, current)
	}
	if err != nil {
		return e, err
	}
	return ingest.NewEvent(r.ID, event.RecordsEntity, payload, metadata)
}

type recordMetadata struct {
	Project     string   `json:"project,omitempty"`
	DerivedFrom []string `json:"derived_from,omitempty"`
	Redacted    bool     `json:"redacted,omitempty"`
}

// sanitised returns a text of the record less its secrets, and notes whether it had any.
func (m *recordMetadata) sanitised(text string) string {
	cleaned := redact.Text(text)
	m.Redacted = m.Redacted || cleaned != text
	return cleaned
}

func (s *Service) revise(ctx context.Context, r ApproveRequest, last, current Record) (p recordPayload, m recordMetadata, err error) {
	if err := s.checkEvidence(ctx, r.Tenant, r.ID, r.Evidence); err != nil {
		return p, m, err
	}
	var lesson Lesson
	if r.Lesson != "" {
		if lesson, err = s.candidateLesson(ctx, r.Tenant, r.Lesson); err != nil {
			return p, m, err
		}
	}
	p = recordPayload{
		Key: r.Name, Value: cmp.Or(r.Text, lesson.Text, current.Text), Supersedes: current.EventID, Format: recordFormat,
		Kind: cmp.Or(r.Kind, last.Kind), Owner: cmp.Or(r.Owner, last.Owner), Revision: last.Revision + 1,
		Evidence: slices.Concat(r.Evidence, lesson.Evidence), Lesson: r.Lesson,
	}
	m.Project = cmp.Or(r.Project, last.Project)
	if last.EventID == "" {
		m.Project = access.ProjectOf(ctx, cmp.Or(r.Project, lesson.Project))
	}
	switch {
	case p.Value == "":
		err = fault.Invalid("%.200q has no text: give one, or a lesson to promote", r.Name)
	case p.Kind == "" || p.Owner == "":
		err = fault.Invalid("%.200q is a new record, so give its kind (decision or procedure) and its owner", r.Name)
	case p.Value == lesson.Text:
		m.DerivedFrom = []string{lesson.EventID}
	case p.Value == current.Text:
		m.DerivedFrom = []string{current.EventID}
		if len(p.Evidence) == 0 {
			p.Evidence = slices.Clone(current.Evidence)
		}
	}
	p.Value = m.sanitised(p.Value)
	for i, item := range p.Evidence {
		p.Evidence[i].Reference, p.Evidence[i].Version = m.sanitised(item.Reference), m.sanitised(item.Version)
	}
	return p, m, err
}

// candidateLesson returns a lesson that may be promoted.
func (s *Service) candidateLesson(ctx context.Context, tenant, id string) (Lesson, error) {
	e, err := s.citedEvent(ctx, tenant, id)
	if err != nil {
		return Lesson{}, err
	}
	if e.Type != event.TypeLessonProposed {
		return Lesson{}, fault.Invalid("%.200q is no lesson but a %s: give the record's text, with that event as evidence", id, e.Type)
	}
	if by, err := s.lessonEndedBy(ctx, tenant, &e, 0); err != nil || by != "" {
		return Lesson{}, cmp.Or(err, fault.Conflict("the lesson %.200q was corrected or retracted by %.200q: give the record's text", id, by))
	}
	return lessonOf(&e)
}
