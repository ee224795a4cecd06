package runtime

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

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/tokens"
	"github.com/memrt/memrt/runtime/provider"
)

const (
	// armDepth is the least that each arm is asked for. Fusion lifts events from
	// well below the limit.
	armDepth = 100
	// graphSeeds is how many of the best candidates the graph starts from.
	graphSeeds = 10
	// placedCandidates bounds those that lend to their neighbours.
	placedCandidates = 2 * maxHits
)

// search is one recall on its way from the arms to a ranking.
type search struct {
	*Store
	request RecallRequest
	// chosen holds the query that each arm ranks with.
	chosen map[string]string
	allow  allowance
	// dated is the part of allow in the times that the question names, or nil.
	// Arms rank it as well, since their best overall may all lie elsewhere.
	dated *allowance
	cues  recall.Cues
	// askedAt is the moment that "yesterday" counts back from.
	askedAt time.Time
	// topic is the question less the names of speakers. Every message begins
	// with its speaker's name, which would otherwise drown its meaning.
	topic string
	// model is the one that embedded the question, if any did.
	model provider.Model

	mu         sync.Mutex
	rankings   map[string]recall.Ranking
	arms       map[string]Arm
	candidates recall.Candidates

	// ranked is every candidate in its final order, and cuts says what kept each
	// one that is no hit out of the answer.
	ranked []*recall.Candidate
	cuts   map[uint64]Cut
}

func (s *Store) search(ctx context.Context, request RecallRequest) (*search, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	at, err := s.point(ctx, request.Tenant, request.AsOf, request.Wait)
	if err != nil {
		return nil, err
	}
	chosen, err := s.chooseArms(at.Tenant, &request)
	if err != nil {
		return nil, err
	}
	go tokens.Load()
	for name := range chosen {
		if name != graphPlugin && (name != vectorPlugin || s.embedder != nil) {
			s.wake(name, at)
		}
	}
	q := &search{Store: s, request: request, chosen: chosen, rankings: map[string]recall.Ranking{}, arms: map[string]Arm{}}
	if q.allow, err = q.within(ctx, at, q.scope()); err != nil {
		return nil, err
	}
	if q.allow.Status == Unavailable {
		for name := range chosen {
			q.record(name, recall.Ranking{}, q.allow.Answer)
		}
		return q, nil
	}
	for _, step := range []func(context.Context) error{q.readCues, q.rank, q.followLinks, q.place} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return q, nil
}

func (q *search) scope() narrowing {
	r := &q.request
	return narrowing{
		Project: r.Project, OrNoProject: r.OrNoProject, Agent: r.Agent, SessionID: r.SessionID, Types: r.Types,
		Since: r.Since, Until: r.Until, IncludeHidden: r.IncludeHidden,
	}
}

// within gives the events in a scope that are also of the node type asked for.
func (q *search) within(ctx context.Context, at projection.Point, within narrowing) (allowance, error) {
	a, err := q.Store.allow(ctx, at, within)
	if err != nil || a.Status == Unavailable || q.request.NodeType == "" {
		return a, err
	}
	var typed struct{ Bitmap []byte }
	answer, err := q.consult(ctx, catalogPlugin, a.point, "allow", map[string]any{"node_type": q.request.NodeType, "include_hidden": true}, nil, &typed)
	if err != nil || answer.Status == Unavailable {
		a.Answer = answer
		a.offsets.Clear()
		return a, err
	}
	offsets := roaring64.New()
	if err := readBitmap(offsets, typed.Bitmap); err != nil {
		return a, fmt.Errorf("catalog allow gave no valid bitmap: %w", err)
	}
	a.offsets.And(offsets)
	a.bitmap, err = a.offsets.ToBytes()
	return a, err
}

// record notes what an arm gave. It keeps only positive scores that the scope
// allows, whatever the arm has promised.
func (q *search) record(arm string, ranking recall.Ranking, answer Answer) recall.Ranking {
	ranking.Hits = slices.DeleteFunc(ranking.Hits, func(hit recall.Scored) bool { return hit.Score <= 0 || !q.allow.offsets.Contains(hit.Offset) })
	if q.allow.Status != Unavailable {
		answer = answer.limitedBy(q.allow.Answer)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.rankings[arm], q.arms[arm] = ranking, armOf(answer, len(ranking.Hits))
	return ranking
}

// impair marks every arm with the failure of a step that they all rest on.
func (q *search) impair(failed Answer) {
	for name, arm := range q.arms {
		q.arms[name] = armOf(arm.coverage().limitedBy(failed), arm.Hits)
	}
}

// readCues finds the speakers and the times that the question names.
func (q *search) readCues(ctx context.Context) error {
	var named struct {
		Speakers []uint32
		Rest     string
	}
	if _, err := q.consult(ctx, catalogPlugin, q.allow.point, "speakers", map[string]any{"text": q.request.Query}, nil, &named); err != nil {
		return err
	}
	if q.cues.Speakers, q.topic = named.Speakers, named.Rest; !strings.ContainsFunc(q.topic, isWordy) {
		q.topic = q.request.Query
	}
	var err error
	if q.askedAt, err = q.now(ctx); err != nil {
		return err
	}
	if q.cues.Periods = recall.Periods(q.request.Query, q.askedAt); len(q.cues.Periods) == 0 || q.allow.offsets.GetCardinality() <= armDepth {
		return nil
	}
	within, first := q.scope(), q.cues.Periods[0]
	if first.From.After(within.Since) {
		within.Since = first.From
	}
	if within.Until.IsZero() || first.To.Before(within.Until) {
		within.Until = first.To
	}
	if first.Yearly || within.Since.After(within.Until) {
		return nil
	}
	dated, err := q.within(ctx, q.allow.point, within)
	if err == nil && !dated.offsets.IsEmpty() {
		q.dated = &dated
	}
	return err
}

// now is the moment at which the question counts as asked.
func (q *search) now(ctx context.Context) (time.Time, error) {
	if !q.request.askedAt.IsZero() {
		return q.request.askedAt, nil
	}
	if asOf := q.request.AsOf; asOf.byTime {
		return asOf.time, nil
	} else if asOf.byOffset && q.allow.point.Offset > 0 {
		for e, err := range q.log.Read(ctx, q.allow.point.Tenant, log.Filter{Through: q.allow.point.Offset, Reverse: true}) {
			return e.RecordedAt, err
		}
	}
	return time.Now(), nil
}

func (q *search) depth() int { return max(armDepth, q.request.Limit) }

// rank asks the arms side by side, and fuses their answers.
func (q *search) rank(ctx context.Context) error {
	asked := maps.Clone(q.chosen)
	if delete(asked, graphPlugin); len(asked) == 0 {
		// The graph needs somewhere to start.
		starter := keywordPlugin
		if q.request.Vector != nil {
			starter = vectorPlugin
		}
		asked[starter] = "search"
	}
	var group errgroup.Group
	for name, query := range asked {
		group.Go(func() error {
			if name == vectorPlugin {
				return q.rankByMeaning(ctx)
			}
			ranking, answer, err := q.askArm(ctx, name, query, map[string]any{"query": q.request.Query, "limit": q.depth()}, q.allow.point)
			q.record(name, ranking, answer)
			return err
		})
	}
	err := group.Wait()
	q.candidates = recall.Fuse(q.rankings)
	return err
}

func (q *search) askArm(ctx context.Context, name, query string, arguments map[string]any, at projection.Point) (ranking recall.Ranking, answer Answer, err error) {
	if answer, err = q.consult(ctx, name, at, query, arguments, q.allow.bitmap, &ranking); err != nil || answer.Status == Unavailable {
		return recall.Ranking{}, answer, err
	}
	ranking.Hits = ranking.Hits[:min(len(ranking.Hits), q.depth())]
	if name == vectorPlugin && len(ranking.Hits) > 0 {
		// Unrelated texts have cosines well above zero, by how much depends on the model.
		ranking.Floor = max(0, ranking.Hits[len(ranking.Hits)-1].Score/2)
	}
	if q.dated != nil && len(ranking.Hits) == q.depth() {
		var more recall.Ranking
		_, err = q.consult(ctx, name, at, query, arguments, q.dated.bitmap, &more)
		more.Hits = more.Hits[:min(len(more.Hits), q.depth())]
		ranking.Merge(more)
	}
	return ranking, answer, err
}

// followLinks adds the nodes that the graph ties to the best candidates.
func (q *search) followLinks(ctx context.Context) error {
	if q.chosen[graphPlugin] == "" {
		return nil
	}
	seeds := []map[string]any{}
	for _, c := range q.candidates.Best(graphSeeds) {
		e, err := q.log.ByOffset(ctx, q.allow.point.Tenant, c.Offset)
		if errors.Is(err, ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		seeds = append(seeds, map[string]any{"id": strings.TrimPrefix(e.EntityID, event.VectorEntity("")), "score": c.Score})
	}
	arguments := map[string]any{"seeds": seeds, "limit": q.depth()}
	if q.request.Depth > 0 {
		arguments["depth"] = q.request.Depth
	}
	var linked recall.Ranking
	answer, err := q.consult(ctx, graphPlugin, q.allow.point, q.chosen[graphPlugin], arguments, q.allow.bitmap, &linked)
	if len(q.chosen) == 1 {
		for name, starter := range q.arms {
			if q.allow.Status == OK {
				answer = answer.limitedBy(starter.coverage())
			}
			delete(q.arms, name)
		}
		clear(q.candidates)
	}
	q.candidates.AddLinked(graphPlugin, q.record(graphPlugin, linked, answer))
	return err
}

// place weighs the candidates by their threads, speakers and times.
func (q *search) place(ctx context.Context) error {
	for _, c := range slices.Backward(q.candidates.Best(len(q.candidates))) {
		if len(q.candidates) <= placedCandidates {
			break
		}
		delete(q.candidates, c.Offset)
	}
	places := map[uint64]recall.Place{}
	answer, err := q.places(ctx, &q.allow, slices.Sorted(maps.Keys(q.candidates)), recall.Reach, places)
	if err != nil || answer.Status == Unavailable {
		q.impair(answer)
		return err
	}
	q.candidates.Spread(places)
	lent := slices.DeleteFunc(slices.Sorted(maps.Keys(q.candidates)), func(offset uint64) bool {
		_, placed := places[offset]
		return placed
	})
	if answer, err = q.places(ctx, &q.allow, lent, 0, places); err != nil || answer.Status == Unavailable {
		q.impair(answer)
		return err
	}
	q.candidates.Weigh(places, q.cues)
	return nil
}
