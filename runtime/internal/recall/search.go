package recall

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/shape"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/tokens"
	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	// armDepth is the least that each arm is asked for. The ranker lifts events from
	// well below the limit.
	armDepth = 100
	// Where copies of one text fill an arm's answer, it is asked for so many times more, up to deepest.
	deeper, deepest = 8, 6400
	// graphSeeds is how many of the best candidates the graph starts from.
	graphSeeds = 10
)

// Search is one recall on its way from the arms to a ranking.
type Search struct {
	*Service
	Request RecallRequest
	// Assigned has the tenant's arms as the search began, and Chosen those that it asks.
	Assigned *setup.Assignment
	Chosen   map[string]bind.Arm
	Allowed  reads.Allowed
	// widened has, for each plugin's own arm, that and the events with no recall text that it reads.
	widened map[string]*reads.Allowed
	// dated is the part of allow in the times that the question names, or nil.
	// Arms rank it as well, since their best overall may all lie elsewhere.
	dated *reads.Allowed
	depth int
	// AskedAt is the moment that "yesterday" counts back from.
	AskedAt time.Time
	// Zone is the user's, in which days begin and end.
	Zone *time.Location
	// topic is the question less the names of speakers. Every message begins
	// with its speaker's name, which would otherwise drown its meaning.
	topic string
	// Model is the one that embedded the question, if any did.
	Model provider.Model
	// impatientUntil ends the wait for a model, if the search is [Impatient].
	impatientUntil time.Time

	mu       sync.Mutex
	Rankings map[string]rank.Ranking
	Arms     map[string]Arm
	*rank.Pool
	// statingRules has the prompts among the candidates that rules were taken from.
	statingRules []shape.Step

	// Ranked is every candidate in its final order, which has the relevant ones first.
	// Cuts says what kept each one that is no hit out of the answer.
	Ranked []*rank.Candidate
	Cuts   map[uint64]Cut
	// LeastRelevance is the bar that the hits were held to.
	LeastRelevance float64
}

// Search takes a recall as far as its ranking. askedAt is what "yesterday" counts back
// from. If it is zero, the request's point in the log decides.
func (s *Service) Search(ctx context.Context, request RecallRequest, askedAt time.Time, options ...func(*Search)) (*Search, error) {
	if err := Check(&request); err != nil {
		return nil, err
	}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, request.Wait)
	if err != nil {
		return nil, err
	}
	assigned := s.Setup.For(at.Tenant)
	chosen, err := chooseArms(assigned, &request)
	if err != nil {
		return nil, err
	}
	go tokens.Load()
	for name, arm := range chosen {
		if arm.Role != abi.RoleLinks && (arm.Role != abi.RoleMeaning || s.Vectors.Worker != nil) {
			s.Reads.WakeNamed(name, at)
		}
	}
	q := &Search{Service: s, Request: request, AskedAt: askedAt, Assigned: assigned, Chosen: chosen, Rankings: map[string]rank.Ranking{}, Arms: map[string]Arm{}}
	q.depth, q.Cuts, q.Pool = max(armDepth, request.Limit), map[uint64]Cut{}, rank.NewPool(new(rank.Question), nil)
	for _, option := range options {
		option(q)
	}
	q.Zone = zoneOf(request.TimeZone)
	if q.Allowed, err = q.Within(ctx, at, q.Filter()); err != nil {
		return nil, err
	}
	if q.Allowed.Status == health.Unavailable {
		for name := range chosen {
			q.record(name, rank.Ranking{}, q.Allowed.Answer)
		}
		return q, nil
	}
	for _, step := range []func(context.Context) error{q.widen, q.readQuestion, q.gather, q.order} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return q, nil
}

// Filter returns the scope that the request asks for.
func (q *Search) Filter() reads.Filter {
	r := &q.Request
	return reads.Filter{
		Project: r.Project, OrNoProject: r.OrNoProject, Agent: r.Agent, SessionID: r.SessionID, Types: r.Types,
		Since: r.Since, Until: r.Until, IncludeHidden: r.IncludeHidden, Metadata: r.Filters, TimeZone: r.TimeZone,
	}
}

// Within gives the events in a scope that are also of the node type asked for.
func (q *Search) Within(ctx context.Context, at projection.Point, within reads.Filter) (reads.Allowed, error) {
	a, err := q.Reads.Allow(ctx, at, within)
	if err != nil || a.Status == health.Unavailable || q.Request.NodeType == "" {
		return a, err
	}
	var typed struct{ Bitmap []byte }
	answer, err := q.Reads.Consult(ctx, abi.RoleScope, a.Point, "allow", map[string]any{"node_type": q.Request.NodeType, "include_hidden": true}, nil, &typed)
	if err != nil || answer.Status == health.Unavailable {
		a.Answer = answer
		a.Offsets.Clear()
		return a, err
	}
	offsets := roaring64.New()
	if err := reads.ReadBitmap(offsets, typed.Bitmap); err != nil {
		return a, fmt.Errorf("%s allow gave no valid bitmap: %w", q.Reads.Holder(abi.RoleScope, at), err)
	}
	a.Offsets.And(offsets)
	a.Bitmap, err = a.Offsets.ToBytes()
	return a, err
}

// record notes what an arm gave. It keeps only positive scores that the scope
// allows, whatever the arm has promised.
func (q *Search) record(arm string, ranking rank.Ranking, answer reads.Answer) rank.Ranking {
	ranking.Hits = slices.DeleteFunc(ranking.Hits, func(hit rank.Scored) bool { return hit.Score <= 0 || !q.allowedTo(arm).Offsets.Contains(hit.Offset) })
	if q.Allowed.Status != health.Unavailable {
		answer = answer.LimitedBy(q.Allowed.Answer)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.Rankings[arm], q.Arms[arm] = ranking, armOf(q.Assigned.Arms[arm].Role, answer, len(ranking.Hits))
	return ranking
}

// impair marks every arm with the failure of a step that they all rest on.
func (q *Search) impair(failed reads.Answer) {
	for name, arm := range q.Arms {
		q.Arms[name] = armOf(arm.Role, arm.Coverage().LimitedBy(failed), arm.Hits)
	}
}

// readQuestion finds the speakers and the times that the question names.
func (q *Search) readQuestion(ctx context.Context) error {
	var named struct {
		Speakers []uint32
		Rest     string
	}
	if _, err := q.Reads.Consult(ctx, abi.RoleScope, q.Allowed.Point, "speakers", map[string]any{"text": q.Request.Query}, nil, &named); err != nil {
		return err
	}
	q.topic = named.Rest
	if !strings.ContainsFunc(q.topic, isWordy) {
		q.topic = q.Request.Query
	}
	if q.AskedAt.IsZero() {
		var err error
		if q.AskedAt, err = timeline.Of(q.Log, q.Allowed.Point.Tenant).Time(ctx, q.Request.AsOf, q.Allowed.Point.Offset); err != nil {
			return err
		}
	}
	q.Question = rank.NewQuestion(q.topic, named.Speakers, q.AskedAt.In(q.Zone))
	if len(q.Question.Periods) == 0 {
		return nil
	}
	within, first := q.Filter(), q.Question.Periods[0]
	if !first.Relative && !q.Question.OnlyTime {
		first = first.Widened()
	}
	if first.From.After(within.Since) {
		within.Since = first.From
	}
	if within.Until.IsZero() || first.To.Before(within.Until) {
		within.Until = first.To
	}
	if first.Yearly || within.Since.After(within.Until) {
		return nil
	}
	dated, err := q.Within(ctx, q.Allowed.Point, within)
	if err == nil && !dated.Offsets.IsEmpty() {
		q.dated = &dated
	}
	return err
}

// Depth is how many events each arm is asked for.
func (q *Search) Depth() int { return q.depth }

// askArms asks the arms side by side, and pools their answers.
func (q *Search) askArms(ctx context.Context) error {
	asked := maps.Clone(q.Chosen)
	delete(asked, q.Assigned.Holders[abi.RoleLinks])
	if len(asked) == 0 {
		// The graph needs somewhere to start.
		starter := q.Assigned.Holders[abi.RoleKeywords]
		if q.Request.Vector != nil {
			starter = q.Assigned.Holders[abi.RoleMeaning]
		}
		asked[starter] = q.Assigned.Arms[starter]
	}
	var group errgroup.Group
	for name, arm := range asked {
		group.Go(func() error {
			if arm.Role == abi.RoleMeaning {
				return q.rankByMeaning(ctx, name)
			}
			ranking, answer, err := q.askArm(ctx, name, map[string]any{"query": q.Request.Query, "limit": q.Depth()}, q.allowedTo(name), q.Allowed.Point)
			q.record(name, ranking, answer)
			return err
		})
	}
	err := group.Wait()
	var arms []rank.Arm
	for name := range asked {
		arms = append(arms, rank.Arm{Name: name, Role: q.Arms[name].Role, Ranking: q.Rankings[name], Whole: q.Arms[name].Status == health.OK})
	}
	q.Pool = rank.NewPool(q.Question, arms)
	return err
}

// askArm has an arm rank the scope, or a part of it.
func (q *Search) askArm(
	ctx context.Context, name string, arguments map[string]any, within *reads.Allowed, at projection.Point,
) (ranking rank.Ranking, answer reads.Answer, err error) {
	arm := q.Assigned.Arms[name]
	if answer, err = q.Reads.ConsultNamed(ctx, name, at, arm.Query, arguments, within.Bitmap, (*armResult)(&ranking)); err != nil || answer.Status == health.Unavailable {
		return rank.Ranking{}, answer, err
	}
	ranking.Hits = ranking.Hits[:min(len(ranking.Hits), q.Depth())]
	if q.dated != nil && len(ranking.Hits) == q.Depth() {
		var more rank.Ranking
		var dated []byte
		if dated, err = roaring64.And(q.dated.Offsets, within.Offsets).ToBytes(); err != nil {
			return ranking, answer, err
		}
		_, err = q.Reads.ConsultNamed(ctx, name, at, arm.Query, arguments, dated, (*armResult)(&more))
		more.Hits = more.Hits[:min(len(more.Hits), q.Depth())]
		ranking.Merge(more)
	}
	return ranking, answer, err
}

// followLinks adds the nodes that the graph ties to the best candidates.
func (q *Search) followLinks(ctx context.Context) error {
	holder := q.Assigned.Holders[abi.RoleLinks]
	arm, chosen := q.Chosen[holder]
	if !chosen {
		return nil
	}
	seeds := []map[string]any{}
	for _, c := range q.Promising(graphSeeds) {
		e, err := q.Log.ByOffset(ctx, q.Allowed.Point.Tenant, c.Offset)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		seeds = append(seeds, map[string]any{"id": rules.NodeOfVector(e.EntityID), "score": c.Score})
	}
	arguments := map[string]any{"seeds": seeds, "limit": q.Depth()}
	if q.Request.Depth > 0 {
		arguments["depth"] = q.Request.Depth
	}
	var linked rank.Ranking
	answer, err := q.Reads.ConsultNamed(ctx, holder, q.Allowed.Point, arm.Query, arguments, q.Allowed.Bitmap, &linked)
	if len(q.Chosen) == 1 {
		for name, starter := range q.Arms {
			if q.Allowed.Status == health.OK {
				answer = answer.LimitedBy(starter.Coverage())
			}
			delete(q.Arms, name)
		}
	}
	q.AddLinked(rank.Arm{Name: holder, Role: abi.RoleLinks, Ranking: q.record(holder, linked, answer)})
	return err
}
