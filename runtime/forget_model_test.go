package runtime_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

var historySeeds = flag.Uint64("history-seeds", 4, "how many histories TestHistoriesAgainstAModel tries")

// A deed is one event of a history. The model keeps those that are erased, and
// only stops showing them: what they ended stays ended.
type deed struct {
	event.Event
	// value is what it claims, if anything, and ends the deed whose claim it ends.
	value  string
	ends   *deed
	erased bool
}

type history struct {
	*store
	random *rand.Rand
	deeds  []*deed
}

// believed returns the deeds that stand at an offset.
func (h *history) believed(offset uint64) (standing []*deed) {
	for _, d := range h.deeds {
		if d.Offset > offset {
			break
		}
		if slices.Contains(standing, d.ends) {
			standing = slices.DeleteFunc(standing, func(other *deed) bool { return other.EntityID == d.EntityID && other.value == d.ends.value })
		}
		if d.value != "" {
			standing = append(standing, d)
		}
	}
	return slices.DeleteFunc(standing, func(d *deed) bool { return d.erased })
}

func (h *history) do(entity string, payload event.Payload, value string, ends *deed) {
	d := &deed{Event: must(event.New(entity, payload))(h.t), value: value, ends: ends}
	d.ID = fmt.Sprint("d", len(h.deeds))
	d.Metadata = fmt.Appendf(nil, `{"source":"secret-%s-","session_id":"s%d"}`, d.ID, h.random.IntN(8))
	d.Offset = h.append(d.Event)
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
	entity, value := fmt.Sprint("user:", h.random.IntN(2)), fmt.Sprint("word v", h.random.IntN(3))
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
	switch session := string(one.Metadata[len(one.Metadata)-4:][:2]); h.random.IntN(8) {
	case 0:
		request, fits = runtime.ForgetRequest{EntityID: one.EntityID}, func(d *deed) bool { return d.EntityID == one.EntityID }
	case 1, 2:
		request, fits = runtime.ForgetRequest{SessionID: session}, func(d *deed) bool { return string(d.Metadata[len(d.Metadata)-4:][:2]) == session }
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
	for _, d := range h.believed(offset) {
		if ids = append(ids, d.ID); d.EntityID == "user:0" {
			values[d.value] = true
		}
	}
	recalled := h.recall(runtime.RecallRequest{Query: "word", Arms: []string{"bm25"}, Limit: 1000, AsOf: asOf})
	if slices.Sort(ids); !slices.Equal(slices.Sorted(slices.Values(recalled)), ids) {
		h.t.Fatalf("at %d recall finds %v, want %v", offset, recalled, ids)
	}
	answer := must(h.Query(h.t.Context(), runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"user:0"}`), AsOf: asOf}))(h.t)
	var result struct {
		Facts []struct {
			Value  string
			Claims []struct{ Value string }
		}
	}
	must(0, json.Unmarshal(answer.Result, &result))(h.t)
	got := map[string]bool{}
	for _, fact := range result.Facts {
		got[fact.Value] = true
		for _, claim := range fact.Claims {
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
			h.write()
			for range 70 {
				switch choice := h.random.IntN(40); {
				case choice == 0:
					h.chatter()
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
