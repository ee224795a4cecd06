package recall

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/sdk/abi"
)

// gather finds the candidates and scores them, with one for each text and each captured call.
func (q *Search) gather(ctx context.Context) error {
	for ; ; q.depth *= deeper {
		clear(q.Cuts)
		for _, step := range []func(context.Context) error{q.askArms, q.followLinks, q.place, q.score} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		copies := q.JoinCopies()
		if 2*copies < q.depth || len(q.Candidates) >= q.Limit() || q.depth*deeper > deepest {
			return nil
		}
	}
}

// place adds the events around the candidates, and keeps those that are worth reading.
func (q *Search) place(ctx context.Context) error {
	if q.Question.OnlyTime && q.dated != nil {
		for n, it := 0, q.dated.Offsets.ReverseIterator(); n < q.depth && it.HasNext(); n++ {
			q.Add(it.Next())
		}
	}
	if err := q.findPlaces(ctx, slices.Sorted(maps.Keys(q.Candidates))); err != nil {
		return err
	}
	err := q.findPlaces(ctx, q.AddNeighbours())
	q.Keep(q.depth)
	return err
}

func (q *Search) findPlaces(ctx context.Context, offsets []uint64) error {
	const mostAtOnce = 10_000
	placeOf := func(offset uint64) *rank.Place { return &q.Candidates[offset].Place }
	for some := range slices.Chunk(offsets, mostAtOnce) {
		if answer, err := q.places(ctx, &q.Allowed, some, rank.Reach, placeOf); err != nil || answer.Status == health.Unavailable {
			q.impair(answer)
			return err
		}
	}
	return nil
}

func (q *Search) score(ctx context.Context) error {
	calls := map[*rank.Candidate]*event.Event{}
	for _, offset := range slices.Sorted(maps.Keys(q.Candidates)) {
		c := q.Candidates[offset]
		if shaped, err := q.read(ctx, c); errors.Is(err, fault.ErrNotFound) {
			delete(q.Candidates, offset)
		} else if err != nil {
			return err
		} else if shaped != nil {
			calls[c] = shaped
		}
	}
	q.Score()
	if _, linked := q.Chosen[q.Assigned.Holders[abi.RoleLinks]]; linked && len(q.Chosen) == 1 {
		// The other arm was only there to start from.
		maps.DeleteFunc(q.Candidates, func(_ uint64, c *rank.Candidate) bool { return q.Match(c, abi.RoleLinks) == 0 })
	}
	history := replay.Reader{Log: q.Log, Tenant: q.Allowed.Point.Tenant, Through: q.Allowed.Point.Offset}
	for _, step := range q.statingRules {
		if err := q.keepWordsOnce(ctx, &step, &history); err != nil {
			return err
		}
	}
	for raw, shaped := range calls {
		if err := q.keepOne(ctx, raw, shaped); err != nil {
			return err
		}
	}
	return nil
}

// assistants are the names that chat formats give to a model.
var assistants = []string{"assistant", "ai", "model", "bot", "system"}

// read tells the ranker of a candidate's event. For raw tool output it returns what was shaped from it.
func (q *Search) read(ctx context.Context, c *rank.Candidate) (shaped *event.Event, err error) {
	e, err := q.Log.ByOffset(ctx, q.Allowed.Point.Tenant, c.Offset)
	if err != nil {
		return nil, err
	}
	// This text is the one that the arms have. It still has any secrets, so nobody is shown it.
	text := q.Assigned.Texts.Of(e.Type, e.Payload)
	if bind.NeedsHistory(e.Type) {
		if text, err = q.Reads.Text(ctx, q.Allowed.Point.Tenant, &e); err != nil {
			return nil, err
		}
	}
	c.Memory = rank.Memory{ID: e.ID, EntityID: e.EntityID, Project: scope.Stated(&e, rules.Project)}
	c.Timestamp = e.Timestamp
	label := ""
	switch e.Type {
	case event.TypeMessageRecorded:
		speaker := bind.StringMember(e.Payload, "speaker")
		label, c.Statement = speaker+": ", true
		c.Assistant = slices.Contains(assistants, strings.ToLower(speaker)) || bind.StringMember(e.Metadata, "origin") == "agent" && !strings.EqualFold(speaker, "user")
	case event.TypeMemoryObserved, event.TypeMemoryCorrected:
		c.Statement = bind.StringMember(e.Payload, "key") == event.TextKey
		c.Claim = !c.Statement
	case event.TypeNodeCreated, event.TypeNodeUpdated:
		c.Statement = strings.HasPrefix(e.EntityID, event.NodeEntity("note", ""))
		c.Claim = !c.Statement
	default:
		c.Statement = !strings.HasPrefix(e.Type, "agent.") && !strings.HasPrefix(e.Type, "prime.")
	}
	shaped, err = q.readCaptured(ctx, c, &e)
	q.Read(c, label, text)
	return shaped, err
}
