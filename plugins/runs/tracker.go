package main

import (
	"container/list"
	"encoding/json"
	"strings"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/sdk"
)

const (
	completed = "completed"
	failed    = "failed"
)

// tracker holds only what is open. It uses maps and lists, since the packed
// containers cannot let go of a run that has finished.
type tracker struct {
	runs     map[subject]*run
	byEntity groups[string] // of *run, oldest first
	order    list.List      // of *run, oldest first
	attempts map[name]*attempt
	// An end may leave out the key or the step.
	byStep, byKey groups[name]      // of *attempt
	unmatchedEnds map[string]uint64 // by project
}

func newTracker() *tracker {
	return &tracker{
		runs: map[subject]*run{}, byEntity: groups[string]{}, attempts: map[name]*attempt{},
		byStep: groups[name]{}, byKey: groups[name]{}, unmatchedEnds: map[string]uint64{},
	}
}

// subject identifies a run. Two projects may use one entity id.
type subject struct{ entityID, project string }

// name identifies an attempt. Without a step it is one at the run itself.
type name struct {
	subject
	step, key string
}

func (n name) withoutKey() name  { return name{n.subject, n.step, ""} }
func (n name) withoutStep() name { return name{n.subject, "", n.key} }

type run struct {
	subject
	offset            uint64    // of the start that opened it
	attempts          list.List // of *attempt, oldest first, and never empty
	started           bool      // it had a start of its own, besides its steps'
	ended             *ending
	inOrder, inEntity *list.Element
}

// attempt is the starts that share a name. The same idempotency key is the same
// work, so one end closes them all.
type attempt struct {
	name
	first, latest        mark
	starts               uint64
	inRun, inStep, inKey *list.Element
}

// groups holds lists, none of them empty.
type groups[K comparable] map[K]*list.List

func (g groups[K]) add(key K, member any) *list.Element {
	if g[key] == nil {
		g[key] = list.New()
	}
	return g[key].PushBack(member)
}

func (g groups[K]) remove(key K, place *list.Element) {
	g[key].Remove(place)
	if g[key].Len() == 0 {
		delete(g, key)
	}
}

type report struct {
	IdempotencyKey sdk.Optional[string] `json:"idempotency_key" rare:"Many writers have none, or give it only at the start."`
	Step           sdk.Optional[string] `json:"step" rare:"Many runs have no steps."`
	Metadata       struct {
		Project json.RawMessage `json:"project,omitempty" rare:"Many writers give no scope."`
	} `memrt:"metadata" json:",omitzero"`
}

func (r report) name(e sdk.Event) name {
	return name{subject{e.EntityID, strings.Clone(rules.Name(r.Metadata.Project))}, r.Step.Value, r.IdempotencyKey.Value}
}

func (t *tracker) start(e sdk.Event, fields report) error {
	n := fields.name(e)
	r := t.runs[n.subject]
	if r == nil {
		r = t.open(n.subject, e.Offset)
	}
	if n.step == "" {
		r.started, r.ended = true, nil
	}
	a := t.attempts[n]
	if a == nil {
		a = &attempt{name: n, first: markOf(e)}
		a.inRun, a.inStep, a.inKey = r.attempts.PushBack(a), t.byStep.add(n.withoutKey(), a), t.byKey.add(n.withoutStep(), a)
		t.attempts[n] = a
	}
	t.byStep[n.withoutKey()].MoveToBack(a.inStep)
	a.latest = markOf(e)
	a.starts++
	return nil
}

func (t *tracker) open(s subject, offset uint64) *run {
	r := &run{subject: s, offset: offset}
	t.runs[s], r.inOrder, r.inEntity = r, t.order.PushBack(r), t.byEntity.add(s.entityID, r)
	return r
}

func (t *tracker) end(e sdk.Event, fields report, outcome string) error {
	n := fields.name(e)
	if open := t.byEntity[e.EntityID]; n.project == "" && t.runs[n.subject] == nil && open != nil {
		// Many writers give the scope only at the start.
		n.subject = open.Back().Value.(*run).subject
	}
	r := t.runs[n.subject]
	if r == nil {
		t.unmatchedEnds[n.project]++
		return nil
	}
	a := t.match(r, n, outcome)
	if a != nil && a.step == "" || a == nil && n.step == "" && t.byStep[n.withoutKey()] == nil {
		r.ended = &ending{outcome, markOf(e)}
	}
	if a == nil {
		t.unmatchedEnds[n.project]++
	} else {
		t.close(r, a)
	}
	return nil
}

// match returns the one attempt that an end speaks of, or nil. In doubt it
// leaves work open: a needless check is cheaper than an effect nobody knows of.
func (t *tracker) match(r *run, n name, outcome string) *attempt {
	// After the run's own end, another without a step is likely a repeat of it.
	mayMeanStep := n.step == "" && r.ended == nil
	sameStep, sameKey := t.byStep[n.withoutKey()], t.byKey[n.withoutStep()]
	switch {
	case t.attempts[n] != nil:
		return t.attempts[n]
	case n.key != "" && mayMeanStep && sameKey != nil && sameKey.Len() == 1:
		return sameKey.Back().Value.(*attempt)
	case n.key != "":
		return t.attempts[n.withoutKey()]
	case sameStep != nil:
		return sameStep.Back().Value.(*attempt)
	case mayMeanStep && outcome == completed && !r.started && r.attempts.Len() == 1:
		return r.attempts.Back().Value.(*attempt)
	default:
		return nil
	}
}

func (t *tracker) close(r *run, a *attempt) {
	delete(t.attempts, a.name)
	t.byStep.remove(a.withoutKey(), a.inStep)
	t.byKey.remove(a.withoutStep(), a.inKey)
	r.attempts.Remove(a.inRun)
	if r.attempts.Len() > 0 {
		return
	}
	delete(t.runs, r.subject)
	t.order.Remove(r.inOrder)
	t.byEntity.remove(r.entityID, r.inEntity)
}
