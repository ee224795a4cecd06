package plugintest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/event"
)

// Said is an event of a [Claims] history.
type Said struct {
	event.Event
	// Key is that of its fact, and empty for a message.
	Key string
	// Value is 0 for a retraction.
	Value   int
	Project string
	// claim is the event that began its claim.
	claim, endedBy *Said
}

// Claims is the slow, obvious model of which memories stand. Both facts and the
// catalog are held to it.
type Claims struct {
	Said      []*Said
	authority map[string]event.AuthoritySet
	offset    uint64
}

// Next makes a random event and folds it. Targets may be stale, foreign or gone.
func (m *Claims) Next(r *rand.Rand) event.Event {
	m.offset++
	if r.IntN(12) == 0 {
		return m.setAuthority(r)
	}
	s := &Said{Key: Pick(r, "deploy.state", "deploy.state", "plan"), Value: 1 + r.IntN(3), Project: Pick(r, "", "", "a", "b")}
	entity, target := Pick(r, "ada", "ada", "bo"), &Said{Event: event.Event{ID: "gone"}, Key: s.Key}
	if recent := m.Said[max(0, len(m.Said)-12):]; len(recent) > 0 && r.IntN(10) > 0 {
		target = Pick(r, recent...)
	}
	s.Stamp = Pick(r, event.Stamp{}, event.Stamp{}, event.Stamp{Standing: event.StandingTool, Source: "ci"}, event.Stamp{Source: "crm"})
	if r.IntN(25) == 0 {
		s.Stamp = event.Stamp{Standing: event.StandingApproved}
	}
	s.Metadata = json.RawMessage(fmt.Sprintf(`{"project":%q,"source":"ci"}`, s.Project))
	var payload event.Payload = event.MemoryObserved{Key: s.Key, Value: s.Value}
	switch roll := r.IntN(10); {
	case roll == 0:
		s.Key, payload = "", event.MessageRecorded{Text: "hello"}
	case roll < 5:
		if target.EntityID != "" && r.IntN(6) > 0 {
			entity = target.EntityID
		}
		if s.Project == "" && target.EntityID == entity && target.Type != event.TypeMessageRecorded {
			s.Project = target.Project
		}
		payload = m.supersede(r, s, entity, target)
	}
	made := Event(entity, payload)
	s.Type, s.EntityID, s.Payload = made.Type, made.EntityID, made.Payload
	s.ID, s.Offset = fmt.Sprint("e", m.offset), m.offset
	s.claim = s
	for _, other := range m.standing(s) {
		if other.Value == s.Value {
			s.claim = other.claim
		}
	}
	m.Said = append(m.Said, s)
	return s.Event
}

func (m *Claims) setAuthority(r *rand.Rand) event.Event {
	set := event.AuthoritySet{
		Format: 1, Domain: Pick(r, "deploy", "all"),
		Sources: Pick(r, []string{}, []string{"ci"}, []string{"crm", "ci"}), Keys: Pick(r, []string{"deploy.*"}, []string{"*"}),
	}
	if m.authority == nil {
		m.authority = map[string]event.AuthoritySet{}
	}
	m.authority[set.Domain] = set
	e := Event("memrt:authority", set)
	e.Offset = m.offset
	return e
}

func (m *Claims) supersede(r *rand.Rand, s *Said, entity string, target *Said) event.Payload {
	key := s.Key
	switch {
	case target.Key == "":
		key, s.Key = event.TextKey, "text#"+target.ID
	case strings.HasPrefix(target.Key, "text#") && entity == target.EntityID:
		key, s.Key = event.TextKey, target.Key
	case !strings.HasPrefix(target.Key, "text#") && r.IntN(6) > 0:
		key, s.Key = target.Key, target.Key
	}
	if entity == target.EntityID && target.endedBy == nil && target.Key == "" {
		target.endedBy = s
	} else if entity == target.EntityID && target.Key == s.Key {
		for _, other := range m.standing(target) {
			if other.claim == target.claim && m.rank(other) <= m.rank(s) && (s.Project == "" || other.Project == s.Project || other.Project == target.Project) {
				other.endedBy = s
			}
		}
	}
	if r.IntN(2) == 0 {
		return event.MemoryCorrected{Key: key, Value: s.Value, Supersedes: target.ID}
	}
	s.Value = 0
	return event.MemoryRetracted{Key: key, Supersedes: target.ID, Reason: "wrong"}
}

// standing returns the events of a fact whose values have not ended.
func (m *Claims) standing(of *Said) []*Said {
	return slices.DeleteFunc(slices.Clone(m.Said), func(s *Said) bool {
		return s.EntityID != of.EntityID || s.Key != of.Key || s.Value == 0 || s.endedBy != nil
	})
}

func (m *Claims) rank(s *Said) int {
	if s.Standing() == event.StandingApproved {
		return 2
	}
	for _, set := range m.authority {
		if slices.Contains(set.Sources, s.Stamp.Source) && (s.Key == "deploy.state" || s.Key == "plan" && set.Keys[0] == "*") {
			return 1
		}
	}
	return 0
}

// Status is what the history of a fact says of an event. A message that stands
// is "current", and a retraction has none.
func (m *Claims) Status(s *Said) string {
	switch {
	case s.Value == 0:
		return ""
	case s.endedBy != nil && s.endedBy.Value == 0:
		return "retracted"
	case s.endedBy != nil:
		return "superseded"
	case s.Key == "":
		return "current"
	}
	// A project weighs its own claims and those of none.
	ranks := map[int]int{}
	for _, other := range m.standing(s) {
		if other.Project == s.Project || other.Project == "" {
			ranks[other.Value] = max(ranks[other.Value], m.rank(other))
		}
	}
	status := "current"
	for value, rank := range ranks {
		if rank > ranks[s.Value] {
			return "overruled"
		} else if rank == ranks[s.Value] && value != s.Value {
			status = "disputed"
		}
	}
	return status
}
