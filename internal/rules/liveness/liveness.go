// Package liveness decides which events recall may show. The catalog folds a
// whole log through it, and the host the few entities that a question is about.
//
// It may import packages rules, claims, topology and packed.
package liveness

import (
	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/claims"
	"github.com/memrt/memrt/internal/rules/topology"
)

// Entry is the caller's number for an event, which rises with offsets. It is 0
// for an event that recall could never show.
type Entry = uint32

// Target is the earlier event of the same entity that a correction or retraction names.
type Target struct {
	Entry Entry
	// OfNode means that it created or updated a node.
	OfNode bool
}

// Tracker follows events in order. Each is live until the tracker says otherwise.
type Tracker struct {
	// Claims takes the changes of authority from the caller, and all else from Fold.
	Claims claims.Ledger

	onEnd     func(ended, by Entry)
	onSuspend func(edge Entry, hidden bool)
	folding   Entry

	graph topology.Graph
	nodes packed.Column[node]
	// The entries of edges, of claims, and of vectors by node.
	edges, claimed, vectors packed.Column[Entry]
}

// node is one life of a node, from a create to the next create or delete.
type node struct {
	first, latest Entry
	// silencedBy corrected or retracted one of its events. A node's text is that
	// of all its properties, so an update would repeat what was wrong.
	silencedBy claims.Entry
}

// New returns a tracker. onEnd is told, perhaps more than once, of each entry that
// is hidden for good, and by which, if any. onSuspend is told whether an edge is
// hidden for as long as a node stays deleted, which does not undo its end.
func New(onEnd func(ended, by Entry), onSuspend func(edge Entry, hidden bool)) *Tracker {
	t := &Tracker{onEnd: onEnd, onSuspend: onSuspend}
	t.Claims.OnEnd = func(ended claims.Entry) { t.end(*t.claimed.Reach(ended), t.folding) }
	return t
}

// Node numbers an entity id for good, so that a caller can keep columns by node.
func (t *Tracker) Node(entityID string) topology.Node { return t.graph.Mention(entityID) }

// Life returns the first entry since a node was last created, or 0 if it does not exist.
func (t *Tracker) Life(entityID string) Entry { return t.nodes.Reach(t.graph.FindNode(entityID)).first }

// EachOverruled visits the entries that stand, but are hidden for as long as another claim outranks theirs.
func (t *Tracker) EachOverruled(visit func(Entry)) {
	for claimed := range t.Claims.Overruled() {
		visit(*t.claimed.At(claimed))
	}
}

// EachOverruledAt is EachOverruled as it was at an offset, when policy was in force.
func (t *Tracker) EachOverruledAt(offset uint64, policy *rules.Policy, visit func(Entry)) {
	for claimed := range t.Claims.OverruledAt(offset, policy) {
		visit(*t.claimed.At(claimed))
	}
}

// Fold takes the next event, which has the entry own.
func (t *Tracker) Fold(e *rules.Event, own Entry, target Target) {
	t.folding = own
	switch e.Type {
	case rules.Observed, rules.Corrected, rules.Retracted:
		t.foldClaim(e, own, target)
	case rules.NodeCreated:
		t.createNode(e.EntityID, own)
	case rules.NodeUpdated:
		t.updateNode(t.graph.FindNode(e.EntityID), own)
	case rules.NodeDeleted:
		t.deleteNode(e.EntityID)
	case rules.EdgeCreated:
		edge := t.graph.CreateEdge(e.EntityID, e.Source, e.Target)
		t.replace(t.edges.Reach(edge), own)
		t.suspend(edge)
	case rules.EdgeDeleted:
		t.replace(t.edges.Reach(t.graph.DeleteEdge(e.EntityID)), 0)
	case rules.VectorStored:
		entityID := rules.NodeOfVector(e.EntityID)
		t.replace(t.vectors.Reach(t.Node(entityID)), own)
		if t.graph.WasDeleted(entityID) {
			t.end(own, 0)
		}
	case rules.VectorDeleted:
		t.endVector(t.Node(rules.NodeOfVector(e.EntityID)))
	}
}

func (t *Tracker) end(ended, by Entry) {
	if ended != 0 {
		t.onEnd(ended, by)
	}
}

// replace ends the entry that has a place, and puts another there.
func (t *Tracker) replace(place *Entry, next Entry) {
	t.end(*place, t.folding)
	*place = next
}

func (t *Tracker) endVector(n topology.Node) {
	if n < t.vectors.Len() {
		t.replace(t.vectors.At(n), 0)
	}
}

func (t *Tracker) foldClaim(e *rules.Event, own Entry, target Target) {
	claimed := t.Claims.Fold(e)
	*t.claimed.Reach(claimed) = own
	if e.Type == rules.Retracted {
		// Its reason tends to repeat what it withdraws.
		t.end(own, 0)
	} else if by := t.Claims.EndedBy(claimed); by != 0 {
		t.end(own, *t.claimed.At(by))
	}
	// What becomes of a fact is for the ledger to say.
	if target.Entry == 0 || t.Claims.FindEntry(e.Supersedes) != 0 {
		return
	}
	t.end(target.Entry, own)
	if life := t.Life(e.EntityID); target.OfNode && life != 0 && life <= target.Entry {
		n := t.Node(e.EntityID)
		t.nodes.At(n).silencedBy = claimed
		t.replace(&t.nodes.At(n).latest, 0)
		t.endVector(n)
	}
}

func (t *Tracker) createNode(entityID string, own Entry) {
	returns := t.graph.WasDeleted(entityID)
	n := t.graph.CreateNode(entityID)
	life := t.nodes.Reach(n)
	t.end(life.latest, own)
	*life = node{first: own, latest: own}
	if returns {
		t.eachEdgeAt(n, t.suspend)
	}
}

func (t *Tracker) updateNode(n topology.Node, own Entry) {
	if n == 0 {
		t.end(own, 0)
		return
	}
	life := t.nodes.At(n)
	t.replace(&life.latest, own)
	if life.first == 0 {
		life.first = own
	}
	if life.silencedBy != 0 {
		t.end(own, *t.claimed.At(life.silencedBy))
	}
}

// deleteNode takes the node's edges and its vector with it.
func (t *Tracker) deleteNode(entityID string) {
	if n := t.graph.FindNode(entityID); n != 0 {
		t.replace(&t.nodes.At(n).latest, 0)
		t.eachEdgeAt(n, func(edge topology.Edge) { t.replace(t.edges.At(edge), 0) })
		t.endVector(n)
		t.graph.DeleteNode(entityID)
	}
}

// suspend hides an edge that was made to a deleted node, or shows it once both its ends are back.
func (t *Tracker) suspend(edge topology.Edge) {
	deleted := func(side topology.Side) bool { return t.graph.WasDeleted(t.graph.NodeEntity(t.graph.End(edge, side))) }
	if own := *t.edges.At(edge); own != 0 {
		t.onSuspend(own, deleted(topology.Source) || deleted(topology.Target))
	}
}

func (t *Tracker) eachEdgeAt(n topology.Node, visit func(topology.Edge)) {
	for side := range topology.Side(2) {
		for edge := range t.graph.EdgesAt(n, side) {
			visit(edge)
		}
	}
}
