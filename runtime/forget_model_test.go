package runtime_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

var historySeeds = flag.Uint64("history-seeds", 4, "how many histories TestHistoriesAgainstAModel tries")

// A deed is one event of a history. What it ends is decided when it is written,
// and stays ended whatever is erased later.
type deed struct {
	event.Event
	// value is what it claims, if anything.
	value, project, session string
	// boss means that its source is authoritative.
	boss, erased bool
	ended        []*deed
}

type history struct {
	*store
	random *rand.Rand
	deeds  []*deed
}

// replay returns the deeds that stand at an offset, and the first deed of each one's claim.
func (h *history) replay(offset uint64) (standing []*deed, claimOf map[*deed]*deed) {
	claimOf = map[*deed]*deed{}
	for _, d := range h.deeds {
		if d.Offset > offset {
			break
		}
		standing = slices.DeleteFunc(standing, func(other *deed) bool { return slices.Contains(d.ended, other) })
		if d.value != "" && !d.erased {
			standing, claimOf[d] = append(standing, d), d
			claimOf[d] = claimOf[standing[slices.IndexFunc(standing, d.agrees)]]
		}
	}
	return standing, claimOf
}

// believed returns the deeds that stand, and those of them that no authority overrules.
func (h *history) believed(offset uint64) (standing, leading []*deed) {
	standing, _ = h.replay(offset)
	for _, d := range standing {
		boss := func(other *deed) bool {
			return other.boss && other.EntityID == d.EntityID && (other.project == "" || other.project == d.project)
		}
		if !slices.ContainsFunc(standing, boss) || slices.ContainsFunc(standing, func(other *deed) bool { return boss(other) && d.agrees(other) }) {
			leading = append(leading, d)
		}
	}
	return standing, leading
}

func (d *deed) agrees(other *deed) bool {
	return other.EntityID == d.EntityID && other.value == d.value
}

func (h *history) do(entity string, payload event.Payload, value string, ends *deed) {
	d := &deed{Event: must(event.New(entity, payload))(h.t), value: value, session: fmt.Sprint("s", h.random.IntN(8))}
	d.ID = fmt.Sprint("d", len(h.deeds))
	metadata := runtime.Attribution{SourceEventID: "secret-" + d.ID + "-", SessionID: d.session}
	if strings.HasPrefix(entity, "user:") {
		d.project = []string{"", "p", "q"}[h.random.IntN(3)]
		if d.boss = h.random.IntN(5) == 0 || ends != nil && ends.boss; d.boss {
			metadata.Source = "boss"
		}
	}
	metadata.Project = d.project
	if d.project == "" && ends != nil {
		d.project = ends.project
	}
	standing, claimOf := h.replay(1 << 62)
	d.ended = slices.DeleteFunc(standing, func(other *deed) bool {
		return claimOf[other] != claimOf[ends] || other.boss && !d.boss ||
			d.project != "" && other.project != d.project && other.project != ends.project
	})
	d.Metadata = must(json.Marshal(metadata))(h.t)
	d.Offset = h.Add(d.Event)
	h.deeds = append(h.deeds, d)
}

// pick returns a deed that is not erased, or nil.
func (h *history) pick(fits func(*deed) bool) *deed {
	deeds := slices.DeleteFunc(slices.Clone(h.deeds), func(d *deed) bool { return d.erased || !fits(d) })
	if len(deeds) == 0 {
		return nil
	}
	return deeds[h.random.IntN(len(deeds))]
}

func (h *history) write() {
	entity, value := fmt.Sprint("user:", h.random.IntN(2)), fmt.Sprint("word v", h.random.IntN(2))
	claim := h.pick(func(d *deed) bool { return d.value != "" && d.Type != event.TypeNodeCreated })
	node := h.pick(func(d *deed) bool { return d.Type == event.TypeNodeCreated })
	switch choice := h.random.IntN(10); {
	case choice < 2 && claim != nil:
		h.do(claim.EntityID, event.MemoryCorrected{Key: "k", Value: value, Supersedes: claim.ID}, value, claim)
	case choice == 2 && claim != nil:
		h.do(claim.EntityID, event.MemoryRetracted{Key: "k", Supersedes: claim.ID}, "", claim)
	case choice == 3 && node != nil:
		h.do(node.EntityID, event.NodeDeleted{}, "", node)
	case choice == 4:
		id := fmt.Sprint(len(h.deeds))
		h.do(event.NodeEntity("n", id), event.NodeCreated{ID: id, NodeType: "n", Properties: map[string]any{"text": value}}, value, nil)
	default:
		h.do(entity, event.MemoryObserved{Key: "k", Value: value}, value, nil)
	}
}

func (h *history) erase() {
	one := h.pick(func(*deed) bool { return true })
	if one == nil {
		return
	}
	request, fits := runtime.ForgetRequest{IDs: []string{one.ID}}, func(d *deed) bool { return d == one }
	switch h.random.IntN(8) {
	case 0:
		request, fits = runtime.ForgetRequest{EntityID: one.EntityID}, func(d *deed) bool { return d.EntityID == one.EntityID }
	case 1, 2:
		request, fits = runtime.ForgetRequest{SessionID: one.session}, func(d *deed) bool { return d.session == one.session }
	}
	h.forget(request)
	var secrets []string
	for _, d := range h.deeds {
		if d.erased = d.erased || fits(d); d.erased {
			secrets = append(secrets, "secret-"+d.ID+"-")
		}
	}
	if ack := must(h.Append(h.t.Context(), "", one.Event))(h.t).Events[0]; !ack.Forgotten {
		h.t.Fatalf("sending %s again got %+v", one.ID, ack)
	}
	if held := h.filesWith(secrets...); held != nil {
		h.t.Fatalf("%v hold what was erased", held)
	}
}

func (h *history) check(asOf runtime.AsOf, offset uint64) {
	var ids []string
	values := map[string]bool{}
	standing, leading := h.believed(offset)
	for _, d := range leading {
		ids = append(ids, d.ID)
	}
	for _, d := range standing {
		if d.EntityID == "user:0" {
			values[d.value] = true
		}
	}
	recalled := h.Reachable(runtime.RecallRequest{Query: "word", Arms: []string{"bm25"}, Limit: 1000, AsOf: asOf})
	slices.Sort(ids)
	if !slices.Equal(recalled, ids) {
		h.t.Fatalf("at %d recall finds %v, want %v", offset, recalled, ids)
	}
	answer := must(h.Query(h.t.Context(), runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"user:0"}`), AsOf: asOf}))(h.t)
	var result struct {
		Facts []struct {
			Value             string
			Claims, Overruled []struct{ Value string }
		}
	}
	must(0, json.Unmarshal(answer.Result, &result))(h.t)
	got := map[string]bool{}
	for _, fact := range result.Facts {
		got[fact.Value] = true
		for _, claim := range append(fact.Claims, fact.Overruled...) {
			got[claim.Value] = true
		}
	}
	if delete(got, ""); !maps.Equal(got, values) || answer.Status != runtime.OK {
		h.t.Fatalf("at %d the facts are %s (%s), want %v", offset, answer.Result, answer.Reason, values)
	}
}

func TestHistoriesAgainstAModel(t *testing.T) {
	for seed := range *historySeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			h := &history{store: open(t), random: rand.New(rand.NewPCG(seed, 5))}
			must(h.SetAuthority(t.Context(), runtime.AuthorityRequest{Domain: "k", Sources: []string{"boss"}}))(t)
			h.write()
			for range 70 {
				switch choice := h.random.IntN(40); {
				case choice == 0:
					h.Chatter()
					h.check(runtime.AsOf{}, 1<<62)
					h.restart()
				case choice == 1:
					h.restart()
				case choice < 9:
					h.erase()
					h.check(runtime.AsOf{}, 1<<62)
				case choice < 14:
					offset := h.deeds[h.random.IntN(len(h.deeds))].Offset
					h.check(runtime.AsOfOffset(offset), offset)
				default:
					h.write()
				}
			}
		})
	}
}
