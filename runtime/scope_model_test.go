package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func boundTo(t *testing.T, projects ...string) context.Context {
	return runtime.WithCaller(t.Context(), runtime.Caller{Name: "bot", Projects: projects})
}

func wordOf(id string) string { return "word" + strings.ReplaceAll(id, "-", "n") + "x" }

// scopedHistory appends random events that state their scope, or inherit it. Each
// holds the word of its id.
func (s *store) scopedHistory(r *rand.Rand, prefix string, count int) {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	node := func() string { return "node:thing:" + prefix + pick("a", "b", "c") }
	var memories []event.Event
	for i := range count {
		id := fmt.Sprintf("%s-%d", prefix, i)
		word := wordOf(id)
		properties := map[string]any{pick("p", "q"): word}
		entity, payload := node(), event.Payload(event.NodeUpdated{Properties: properties})
		inherits := r.IntN(4) > 0
		switch roll := r.IntN(12); {
		case roll < 2:
			payload, inherits = event.NodeCreated{ID: strings.TrimPrefix(entity, "node:thing:"), NodeType: "thing", Properties: properties}, false
		case roll == 2:
			payload = event.NodeDeleted{}
		case roll == 3:
			entity, payload = "edge:"+id, event.EdgeCreated{ID: id, Source: node(), Target: node(), Relation: "near", Properties: properties}
		case roll == 4:
			entity, payload = "vec:"+entity, event.VectorStored{Text: word}
		case roll == 5:
			entity, payload, inherits = "chat:"+prefix, event.MessageRecorded{Text: word}, false
		case roll == 6:
			entity, payload, inherits = "user:"+prefix, event.MemoryObserved{Key: event.TextKey, Value: word}, false
		case roll < 10 && len(memories) > 0:
			target := memories[r.IntN(len(memories))]
			entity, payload = target.EntityID, event.MemoryCorrected{Key: event.TextKey, Value: word, Supersedes: target.ID}
			if roll == 9 {
				payload = event.MemoryRetracted{Key: event.TextKey, Reason: word, Supersedes: target.ID}
			}
		}
		e := must(event.New(entity, payload))(s.t)
		e.ID = id
		if !inherits {
			e.Metadata = fmt.Appendf(nil, `{"project":%s,"session_id":%s}`, pick(`"shop"`, `"sh\u006fp"`, `"blog"`, `42`, `null`), pick(`"s1"`, `7`))
		} else if r.IntN(4) == 0 {
			e.Metadata = []byte(`{"session_id":"s1"}`)
		}
		// Earlier releases stored a correction without the scope that it inherits.
		if e.Type == event.TypeVectorStored || r.IntN(2) == 0 {
			must(0, s.AppendUnchecked(s.t.Context(), e))(s.t)
		} else {
			s.Add(e)
		}
		if slices.Contains([]string{event.TypeNodeCreated, event.TypeMessageRecorded, event.TypeMemoryObserved, event.TypeMemoryCorrected}, e.Type) {
			memories = append(memories, e)
		}
	}
}

// counted returns the ids that the catalog has under a filter, which is what recall can find there.
func (s *store) counted(name, value string) (ids []string) {
	arguments := must(json.Marshal(map[string]any{name: value, "include_hidden": true}))(s.t)
	var result struct{ Bitmap []byte }
	must(0, json.Unmarshal(must(s.Query(s.t.Context(), runtime.QueryRequest{Plugin: "catalog", Query: "allow", Arguments: arguments}))(s.t).Result, &result))(s.t)
	offsets := roaring64.New()
	must(0, offsets.UnmarshalBinary(result.Bitmap))(s.t)
	for _, e := range must(s.Events(s.t.Context(), runtime.EventsRequest{Limit: 10_000}))(s.t).Events {
		if offsets.Contains(e.Offset) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func (s *store) idsSeen(ctx context.Context) (ids []string) {
	for _, e := range must(s.Events(ctx, runtime.EventsRequest{Limit: 10_000}))(s.t).Events {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestAForgetTakesAllThatAReadCountedInItsScope(t *testing.T) {
	t.Parallel()
	s := open(t)
	for seed := range uint64(12) {
		r, prefix := rand.New(rand.NewPCG(seed, 0)), fmt.Sprintf("h%d", seed)
		s.scopedHistory(r, prefix, 50)
		withText := s.counted("agent", "")
		for _, project := range []string{"shop", "blog", "42"} {
			listed := slices.DeleteFunc(s.idsSeen(boundTo(t, project)), func(id string) bool { return !slices.Contains(withText, id) })
			if counted := s.counted("project", project); !slices.Equal(counted, listed) {
				t.Fatalf("seed %d: in %s recall counts %v, and a token is shown %v", seed, project, counted, listed)
			}
		}
		filter := [][2]string{
			{"project", "shop"}, {"project", "42"}, {"session_id", "s1"}, {"project", "blog"}, {"session_id", "7"}, {"entity_id", "node:thing:" + prefix + "a"},
		}[seed%6]
		var request runtime.ForgetRequest
		must(0, json.Unmarshal(fmt.Appendf(nil, `{%q:%q}`, filter[0], filter[1]), &request))(t)
		counted, chat := s.counted(filter[0], filter[1]), s.counted("entity_id", "chat:"+prefix)
		if request.Project != "" {
			counted = append(counted, s.idsSeen(boundTo(t, request.Project))...)
		}
		if len(counted) == 0 {
			t.Fatalf("seed %d has nothing in %v", seed, filter)
		}
		must(s.Forget(t.Context(), request))(t)
		left := s.idsSeen(t.Context())
		for _, id := range counted {
			if slices.Contains(left, id) || len(s.filesWith(wordOf(id))) > 0 {
				t.Errorf("seed %d: %s outlived the forget of %v", seed, id, filter)
			}
		}
		for _, id := range chat {
			if !slices.Contains(counted, id) && !slices.Contains(left, id) {
				t.Errorf("seed %d: %s went with %v, which it was not in", seed, id, filter)
			}
		}
		if again := s.counted(filter[0], filter[1]); len(again) > 0 {
			t.Errorf("seed %d: %v came into %v", seed, again, filter)
		}
	}
}
