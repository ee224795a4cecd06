package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/abi"
)

type object = map[string]any

// recalled is an event that has text.
type recalled struct {
	event.Event
	scope    object
	nodeType string
}

// model works out liveness afresh for every question.
type model struct {
	graph      *plugintest.Model
	events     []recalled
	latest     map[string]uint64 // by entity, of the events that changed the graph
	scopes     map[string]object // by node
	deleted    map[string]bool
	superseded map[string]bool // by entity and id
	created    map[string]uint64
	silenced   map[string]bool
	count      int
	offset     uint64
}

func newModel() *model {
	return &model{
		graph: plugintest.NewModel(), latest: map[string]uint64{}, scopes: map[string]object{},
		deleted: map[string]bool{}, superseded: map[string]bool{}, created: map[string]uint64{}, silenced: map[string]bool{},
	}
}

func timeAt(step int) time.Time {
	return time.Unix(-300, 0).Add(time.Duration(step) * 700 * time.Millisecond).UTC()
}

// next makes a random event and folds it.
func (m *model) next(r *rand.Rand) event.Event {
	entity, payload := plugintest.Change(r)
	victim := fmt.Sprint("e", m.count+10-r.IntN(40))
	if roll := r.IntN(10); roll < 5 {
		entity = plugintest.Pick(r, "user:1", "user:2", entity)
		if roll > 2 && len(m.events) > 0 && r.IntN(2) == 0 {
			target := plugintest.Pick(r, m.events[max(0, len(m.events)-40):]...)
			entity, victim = target.EntityID, target.ID
		}
		payload = []event.Payload{
			event.MessageRecorded{Text: "hello"}, event.MessageRecorded{Text: "again"}, event.RunStarted{},
			event.MemoryCorrected{Key: "k", Value: m.count, Supersedes: victim}, event.MemoryRetracted{Key: "k", Supersedes: victim},
		}[roll]
	}
	metadata := object{}
	for range r.IntN(3) {
		metadata[plugintest.Pick(r, "project", "agent", "session_id")] = plugintest.Pick[any](r, "vt-firmware", `<"é">`, 42, nil, []int{1})
	}
	if len(m.events) > 0 && r.IntN(4) == 0 {
		// Messages in a row with one entity and scope are cataloged together.
		last := m.events[len(m.events)-1]
		entity, metadata, payload = last.EntityID, maps.Clone(last.scope), event.MessageRecorded{Text: "and more"}
	}
	e := plugintest.Event(entity, payload)
	m.count++
	m.offset += plugintest.Pick[uint64](r, 1, 1, 1, 101)
	if m.count == 1200 {
		m.offset += 1 << 40
	}
	e.ID, e.Offset, e.Timestamp = fmt.Sprint("e", m.count), m.offset, timeAt(m.count-r.IntN(30))
	e.Metadata, _ = json.Marshal(metadata)
	maps.DeleteFunc(metadata, func(_ string, value any) bool { return value == nil })
	m.fold(recalled{Event: e, scope: metadata}, payload)
	return e
}

func (m *model) fold(e recalled, payload event.Payload) {
	existed := m.graph.Has(e.EntityID)
	m.graph.Fold(e.EntityID, payload)
	node, hasText := m.graph.Nodes[e.EntityID], false
	switch p := payload.(type) {
	case event.MessageRecorded:
		hasText = true
	case event.MemoryCorrected:
		hasText = true
		m.supersede(&e, p.Supersedes)
	case event.MemoryRetracted:
		m.supersede(&e, p.Supersedes)
	case event.NodeCreated, event.NodeUpdated:
		if e.Type == event.TypeNodeUpdated {
			merged := object{}
			maps.Copy(merged, m.scopes[e.EntityID])
			maps.Copy(merged, e.scope)
			e.scope = merged
		} else {
			m.created[e.EntityID], m.silenced[e.EntityID] = e.Offset, false
		}
		m.scopes[e.EntityID] = e.scope
		if !m.graph.Has(e.EntityID) {
			return
		}
		m.latest[e.EntityID], m.deleted[e.EntityID] = e.Offset, false
		hasText, e.nodeType = hasString(node.Properties), node.NodeType
	case event.NodeDeleted:
		m.deleted[e.EntityID] = m.deleted[e.EntityID] || existed
	case event.EdgeCreated:
		hasText, m.latest[e.EntityID] = hasString(p.Properties), e.Offset
		for key, value := range m.scopes[p.Source] {
			if _, stated := e.scope[key]; !stated && fmt.Sprint(value) == fmt.Sprint(m.scopes[p.Target][key]) {
				e.scope[key] = value
			}
		}
	}
	if e.Type != event.TypeMemoryCorrected {
		// Only a fact's event can be superseded before it comes.
		delete(m.superseded, e.EntityID+" "+e.ID)
	}
	if hasText {
		m.events = append(m.events, e)
	}
}

func (m *model) supersede(by *recalled, id string) {
	m.superseded[by.EntityID+" "+id] = true
	for _, target := range m.events {
		if target.ID == id && target.EntityID == by.EntityID {
			merged := maps.Clone(target.scope)
			maps.Copy(merged, by.scope)
			by.scope = merged
			m.silenced[by.EntityID] = m.silenced[by.EntityID] || target.nodeType != "" && target.Offset >= m.created[by.EntityID]
		}
	}
}

func hasString(properties object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(properties)), func(value any) bool {
		_, ok := value.(string)
		return ok
	})
}

func (m *model) live(e recalled) bool {
	edge, kept := m.graph.Edges[e.EntityID]
	switch latest := m.latest[e.EntityID] == e.Offset; {
	case m.superseded[e.EntityID+" "+e.ID]:
		return false
	case e.nodeType != "":
		return latest && m.graph.Has(e.EntityID) && !m.silenced[e.EntityID]
	case e.Type == event.TypeEdgeCreated:
		return latest && kept && !m.deleted[edge.Source] && !m.deleted[edge.Target]
	}
	return true
}

func (m *model) allow(a allowArguments) (offsets []uint64) {
	fits := func(filter *string, value any) bool { return filter == nil || *filter == fmt.Sprint(value) }
	for _, e := range m.events {
		if (a.IncludeHidden != nil || m.live(e)) &&
			fits(a.Project, e.scope["project"]) && fits(a.Agent, e.scope["agent"]) && fits(a.SessionID, e.scope["session_id"]) &&
			fits(a.EntityID, e.EntityID) && fits(a.NodeType, e.nodeType) &&
			(a.Since == nil || !e.Timestamp.Before(*a.Since)) && (a.Until == nil || !e.Timestamp.After(*a.Until)) &&
			(a.Types == nil || slices.ContainsFunc(a.Types, func(pattern string) bool { return abi.Match(pattern, e.Type) })) {
			offsets = append(offsets, e.Offset)
		}
	}
	return offsets
}

func (e recalled) thread() string {
	return fmt.Sprintln(e.EntityID, e.scope["session_id"], e.scope["project"])
}

// around returns up to window live offsets on each side of an event.
func (m *model) around(centre recalled, window int) (before, after []uint64) {
	thread := centre.thread()
	for _, e := range m.events {
		switch {
		case e.EntityID != centre.EntityID || !m.live(e) || e.thread() != thread:
		case e.Offset < centre.Offset:
			before = append(before, e.Offset)
		case e.Offset > centre.Offset:
			after = append(after, e.Offset)
		}
	}
	slices.Reverse(before)
	return before[:min(window, len(before))], after[:min(window, len(after))]
}
