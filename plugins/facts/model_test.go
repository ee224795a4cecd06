package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

// told is an event as the model sees it.
type told struct {
	evidence
	entity, key, reason string
	value               json.RawMessage
	endedBy             *told
}

// model is every event, and searches them all for everything.
type model []*told

func (m model) where(keep func(*told) bool) model {
	return slices.DeleteFunc(slices.Clone(m), func(e *told) bool { return !keep(e) })
}

func (m model) of(entity, key string) model {
	return m.where(func(e *told) bool { return e.entity == entity && e.key == key })
}

func (m model) alike(other *told) model {
	return m.where(func(e *told) bool { return e.value != nil && e.endedBy == nil && samejson.Equal(e.value, other.value) })
}

func (m model) with(e *told) model {
	earlier := m.of(e.entity, e.key)
	for _, target := range earlier {
		if target.EventID == e.Supersedes && target.value != nil && target.endedBy == nil {
			for _, ended := range earlier.alike(target) {
				ended.endedBy = e
			}
		}
	}
	if early := append(earlier, e).where(func(by *told) bool { return by.Supersedes == e.EventID }); len(early) > 0 && e.value != nil {
		e.endedBy = early[0]
	}
	return append(m, e)
}

func (m model) evidence(e *told) evidence {
	shown := e.evidence
	switch target := m.where(func(other *told) bool { return other.EventID == e.Supersedes }); {
	case e.Kind == "observed":
	case len(target) == 0:
		shown.Unmatched = "unknown"
	case len(target.of(e.entity, e.key)) == 0:
		shown.Unmatched = "other_fact"
	}
	return shown
}

func (m model) claims(entity, key string) (claims []standingClaim) {
	events := m.of(entity, key)
	for _, first := range slices.Backward(events) {
		support := events.alike(first)
		if len(support) == 0 || support[0] != first {
			continue
		}
		latest := support[len(support)-1]
		c := standingClaim{Value: latest.value, EventID: &latest.EventID, Standing: "agent", Timestamp: latest.Timestamp, Support: uint32(len(support))}
		for _, e := range slices.Backward(support) {
			if e.Confidence != nil && (c.Confidence == nil || *e.Confidence > *c.Confidence) {
				c.Confidence = e.Confidence
			}
			if len(c.Evidence) < 10 {
				c.Evidence = append(c.Evidence, m.evidence(e))
			}
		}
		claims = append(claims, c)
	}
	return claims
}

func (m model) current(entity string) (facts []currentFact) {
	for _, e := range m {
		if e.entity != entity || m.of(entity, e.key)[0] != e {
			continue
		}
		if claims := m.claims(entity, e.key); len(claims) == 1 {
			facts = append(facts, currentFact{Key: e.key, Status: "current", standingClaim: claims[0]})
		} else if len(claims) > 1 {
			facts = append(facts, currentFact{
				Key: e.key, Status: "disputed", standingClaim: standingClaim{Value: json.RawMessage("null")},
				ClaimCount: uint32(len(claims)), Claims: claims,
			})
		}
	}
	return facts
}

func (m model) history(entity, key string) (events []pastEvent) {
	claims := m.claims(entity, key)
	for _, e := range slices.Backward(m.of(entity, key)) {
		past := pastEvent{evidence: m.evidence(e), Value: e.value, Reason: e.reason}
		switch {
		case e.value == nil:
		case e.endedBy != nil:
			past.EndedBy = e.endedBy.EventID
			past.Status = map[string]string{"corrected": "superseded", "retracted": "retracted"}[e.endedBy.Kind]
		case len(claims) > 1:
			past.Status = "disputed"
		default:
			past.Status = "current"
		}
		events = append(events, past)
	}
	return events
}

// tell makes the nth event of a history in which values repeat, and supersedes
// names events that are stale, foreign, still to come or never there.
func tell(r *rand.Rand, n int) (*told, event.Event) {
	at := time.Date(2024, 1, 1, 0, 0, n, n, time.UTC)
	e := &told{
		evidence: evidence{EventID: fmt.Sprint("e", n), Offset: uint64(3*n + 1), RecordedAt: at, Timestamp: at.Add(-time.Duration(r.IntN(99)) * time.Hour)},
		entity:   plugintest.Pick(r, "ada", "ada", "ada", "bo"), key: plugintest.Pick(r, "plan", "plan", "plan", ""),
		value: json.RawMessage(plugintest.Pick(r, `"pro"`, `"pr\u006f"`, `10`, `1.0e1`, `null`, `{"a":1,"b":[2]}`, `{"b":[2.0],"a":1}`)),
	}
	e.Standing = "agent"
	e.Name = plugintest.Pick(r, nil, json.RawMessage(`"crm"`), json.RawMessage(`"chat"`))
	e.Version = plugintest.Pick(r, nil, json.RawMessage(`7`))
	e.Origin = plugintest.Pick(r, nil, json.RawMessage(`"user"`))
	e.source.EventID = plugintest.Pick(r, nil, json.RawMessage(fmt.Sprintf(`"turn-%d"`, n)))
	var payload event.Payload
	switch target := fmt.Sprint("e", n+2-r.IntN(9)); r.IntN(4) {
	case 0:
		e.Kind, e.Supersedes = "corrected", target
		payload = event.MemoryCorrected{Key: e.key, Value: e.value, Supersedes: target}
	case 1:
		e.Kind, e.Supersedes, e.value, e.reason = "retracted", target, nil, plugintest.Pick(r, "", "wrong")
		payload = event.MemoryRetracted{Key: e.key, Supersedes: target, Reason: e.reason}
	default:
		e.Kind, e.Confidence = "observed", plugintest.Pick(r, nil, new(float64(r.IntN(5))/4))
		payload = event.MemoryObserved{Key: e.key, Value: e.value, Confidence: e.Confidence}
	}
	written := plugintest.Event(e.entity, payload)
	written.ID, written.Offset, written.Timestamp, written.RecordedAt = e.EventID, e.Offset, e.Timestamp, e.RecordedAt
	written.Metadata = encode(e.source)
	return e, written
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func allFacts(p *sdktest.Projection, entity string, limit int) (facts []currentFact) {
	for arguments := (currentArguments{EntityID: entity, Limit: &limit}); ; {
		var page currentResult
		p.Query("current", arguments, &page)
		facts, arguments.After = append(facts, page.Facts...), page.Next
		if page.Next == nil {
			return facts
		}
	}
}

func allEvents(p *sdktest.Projection, entity, key string, limit int) (events []pastEvent) {
	for arguments := (historyArguments{EntityID: entity, Key: key, Limit: &limit}); ; {
		var page historyResult
		p.Query("history", arguments, &page)
		events, arguments.After = append(events, page.Events...), &page.Next
		if page.Next == "" {
			return events
		}
	}
}

func TestFactsFollowTheModel(t *testing.T) {
	for seed := range uint64(20) {
		r, p := rand.New(rand.NewPCG(seed, 0)), sdktest.New(t, newPlugin())
		var m model
		for n := range 60 {
			e, written := tell(r, n)
			m = m.with(e)
			p.Apply(written)
			if got, want := allFacts(p, e.entity, 1+r.IntN(2)), m.current(e.entity); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, event %d: current is\n%s\nwant\n%s", seed, n, encode(got), encode(want))
			}
			if got, want := allEvents(p, e.entity, e.key, 1+r.IntN(30)), m.history(e.entity, e.key); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, event %d: history is\n%s\nwant\n%s", seed, n, encode(got), encode(want))
			}
		}
	}
}
