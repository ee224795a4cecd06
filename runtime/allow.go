package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/internal/doubt"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/sdk/abi"
)

// The built-in plugins that the runtime asks by name. Any plugin installed under
// one of these names serves in its place.
const (
	catalogPlugin = "catalog"
	keywordPlugin = "bm25"
	vectorPlugin  = "vector"
	graphPlugin   = "graph"
	domainPlugin  = "domainindex"
)

// narrowing is the arguments of the catalog's allow query.
type narrowing struct {
	Project       string    `json:"project,omitempty"`
	OrNoProject   bool      `json:"or_no_project,omitempty"`
	OrGlobal      bool      `json:"or_global,omitempty"`
	NoProject     bool      `json:"no_project,omitempty"`
	NodeType      string    `json:"node_type,omitempty"`
	Agent         string    `json:"agent,omitempty"`
	SessionID     string    `json:"session_id,omitempty"`
	Types         []string  `json:"types,omitempty"`
	Since         time.Time `json:"since,omitzero"`
	Until         time.Time `json:"until,omitzero"`
	IncludeHidden bool      `json:"include_hidden,omitempty"`
	// ownOnly leaves out the global notes, which are shown beside a project's memories but not counted among them.
	ownOnly bool
}

// allowance is the set of events that a question may be answered with.
type allowance struct {
	Answer
	bitmap  []byte
	offsets *roaring64.Bitmap
	// project is the one that was asked about, if any.
	project string
	// withheld means that it leaves out memories which may have ended.
	withheld bool
	// point is where to ask the plugins that get the bitmap. A write may have
	// taken the catalog past the point first asked for, and it then allows a
	// node's new event in place of the old. An arm that lacked the new one would
	// lose the node.
	point projection.Point
}

// allow returns the events in a scope that the caller may see.
func (s *Store) allow(ctx context.Context, at projection.Point, within narrowing) (all allowance, err error) {
	projects := callerOf(ctx).Projects
	within.OrNoProject = within.OrNoProject && len(projects) == 0
	within.OrGlobal = within.Project != "" && len(projects) == 0 && !within.ownOnly
	switch {
	case len(projects) == 0 || within.Project != "" && slices.Contains(projects, within.Project):
		return s.askCatalog(ctx, at, within)
	case within.Project != "":
		return all, fail(ErrForbidden, "the project is %.80q, but this caller is bound to %q", within.Project, projects)
	default:
		return s.allowProjects(ctx, at, within, projects)
	}
}

// allowProjects joins the allowances of several projects.
func (s *Store) allowProjects(ctx context.Context, at projection.Point, within narrowing, projects []string) (all allowance, err error) {
	all = allowance{Answer: Answer{Status: OK}, offsets: roaring64.New(), point: at}
	for _, within.Project = range projects {
		if within.Project == "" {
			continue // To the catalog that would mean every project.
		}
		one, err := s.askCatalog(ctx, all.point, within)
		if err != nil || one.Status == Unavailable || len(projects) == 1 {
			return one, err
		}
		all.Answer, all.point = one.limitedBy(all.Answer), one.point
		all.offsets.Or(one.offsets)
		all.withheld = all.withheld || one.withheld
	}
	all.bitmap, err = all.offsets.ToBytes()
	return all, err
}

func (s *Store) askCatalog(ctx context.Context, at projection.Point, within narrowing) (a allowance, err error) {
	var result struct {
		Bitmap []byte `json:"bitmap"`
	}
	a.offsets, a.project = roaring64.New(), within.Project
	if a.Answer, err = s.consult(ctx, catalogPlugin, recurring(at), "allow", within, nil, &result); err != nil {
		return a, err
	}
	a.bitmap, a.point = result.Bitmap, at
	a.point.Offset = max(at.Offset, a.Offset)
	if a.Status != Unavailable {
		if err := readBitmap(a.offsets, a.bitmap); err != nil {
			a.Status, a.Reason, a.offsets = Unavailable, "catalog allow gave no valid bitmap: "+err.Error(), roaring64.New()
		}
	}
	if a.Status == Partial && !within.IncludeHidden {
		err = a.withhold(ctx, s.unfolded(at, a.Answer))
	}
	return a, err
}

// withhold takes out whatever may have been ended by events that the catalog lacks.
func (a *allowance) withhold(ctx context.Context, unfolded doubt.Unfolded) (err error) {
	doubted, err := unfolded.Doubted(ctx)
	if errors.Is(err, doubt.ErrTooFar) {
		a.Status, a.Reason, a.offsets = Unavailable, joinReasons(a.Reason, "it is "+err.Error()), roaring64.New()
		a.withheld = true
		return nil
	} else if err != nil || !a.offsets.Intersects(doubted) {
		return err
	}
	a.offsets.AndNot(doubted)
	a.withheld = true
	a.Reason = joinReasons(a.Reason, "memories that may have changed since are left out")
	a.bitmap, err = a.offsets.ToBytes()
	return err
}

func recurring(at projection.Point) projection.Point {
	at.Recurring = true
	return at
}

// readBitmap reads a bitmap that a plugin has written, and so may have got wrong.
func readBitmap(into *roaring64.Bitmap, data []byte) error {
	header := abi.NewReader(data)
	if buckets := header.Uint64(); buckets > uint64(len(data)) {
		return fmt.Errorf("it claims %d parts in %d bytes", buckets, len(data))
	}
	if err := into.UnmarshalBinary(data); err != nil {
		return err
	}
	return into.Validate()
}

// places asks the catalog where events stand, with up to reach neighbours on
// each side, and adds them to places. Only messages and the events of a session
// have a thread: other events that share an entity have no more to do with the
// one before than with any other.
func (s *Store) places(ctx context.Context, allow *allowance, offsets []uint64, reach int, places map[uint64]recall.Place) (Answer, error) {
	var r struct {
		Timestamps                  []int64
		Threads, Speakers, Sessions []uint32
		Before, After               [][]uint64
	}
	if len(offsets) == 0 {
		return Answer{Status: OK}, nil
	}
	answer, err := s.consult(ctx, catalogPlugin, allow.point, "neighbors", map[string]any{"offsets": offsets, "window": reach}, nil, &r)
	if err != nil || answer.Status == Unavailable {
		return answer, err
	}
	if min(len(r.Timestamps), len(r.Threads), len(r.Speakers), len(r.Sessions), len(r.Before), len(r.After)) < len(offsets) {
		return Answer{Status: Unavailable, Reason: "catalog neighbors did not answer for every offset"}, nil
	}
	for i, offset := range offsets {
		place := recall.Place{Timestamp: time.UnixMilli(r.Timestamps[i]), Speaker: r.Speakers[i]}
		if r.Speakers[i] != 0 || r.Sessions[i] != 0 {
			place.Thread, place.Before, place.After = r.Threads[i], allow.keep(r.Before[i]), allow.keep(r.After[i])
		}
		places[offset] = place
	}
	return answer, nil
}

func (a *allowance) keep(offsets []uint64) []uint64 {
	return slices.DeleteFunc(offsets, func(offset uint64) bool { return !a.offsets.Contains(offset) })
}
