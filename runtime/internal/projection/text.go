package projection

import (
	"context"
	"slices"
	"sync"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/redact"
)

// keptNodeBytes bounds the merged nodes that one reader remembers.
const keptNodeBytes = 32 << 20

// structured are the types whose recall text is made from members of any name.
var structured = []string{
	event.TypeNodeCreated, event.TypeNodeUpdated, event.TypeEdgeCreated, event.TypeToolObserved, event.TypeMemoryObserved, event.TypeMemoryCorrected,
}

// texts finds the recall text of events. That of a node's update needs the
// node's history, so merged nodes are remembered: otherwise a run of updates
// would cost its square.
type texts struct {
	nodes map[nodeKey]*mergedNode
	bytes int
	// sanitised leaves out the secrets that only a member's name shows.
	sanitised bool
}

type nodeKey struct{ tenant, entity string }

type mergedNode struct {
	bind.Node
	offset uint64
	bytes  int
}

func (t *texts) of(ctx context.Context, l log.Log, tenant string, e *event.Event) (string, error) {
	if !bind.NeedsHistory(e.Type) {
		return bind.Text(e.Type, t.payload(e)), nil
	}
	key := nodeKey{tenant, e.EntityID}
	node := t.take(key)
	if node == nil || node.offset > e.Offset {
		node = new(mergedNode)
	}
	if node.offset < e.Offset {
		history := log.Filter{EntityID: e.EntityID, Types: bind.NodeTypes(), After: node.offset, Through: e.Offset}
		for past, err := range l.Read(ctx, tenant, history) {
			if err != nil {
				return "", err
			}
			node.Fold(past.Type, t.payload(&past))
		}
	}
	const overheadBytes = 512
	text := node.Text()
	node.offset, node.bytes = e.Offset, len(text)+len(e.EntityID)+overheadBytes
	t.put(key, node)
	return text, nil
}

// payload returns what an event's text is made from.
func (t *texts) payload(e *event.Event) []byte {
	// The key of an approved record is a title, such as rotate-api-key.
	if !t.sanitised || !slices.Contains(structured, e.Type) || e.Standing() == event.StandingApproved {
		return e.Payload
	}
	cleaned, _, _ := redact.JSON(e.Payload, nil) // The log holds only JSON.
	return cleaned
}

func (t *texts) take(key nodeKey) *mergedNode {
	node := t.nodes[key]
	if node != nil {
		delete(t.nodes, key)
		t.bytes -= node.bytes
	}
	return node
}

func (t *texts) put(key nodeKey, node *mergedNode) {
	if t.nodes == nil {
		t.nodes = map[nodeKey]*mergedNode{}
	}
	for other := range t.nodes {
		if t.bytes+node.bytes <= keptNodeBytes {
			break
		}
		t.take(other)
	}
	t.nodes[key] = node
	t.bytes += node.bytes
}

type sharedTexts struct {
	mu sync.Mutex
	texts
}

// Text returns a stored event's recall text as a reader may be shown it: what
// plugins are given, less its secrets. They go before anything cuts the text,
// since a part of a key is not known for one.
func (e *Engine) Text(ctx context.Context, tenant string, stored *event.Event) (string, error) {
	t := new(texts)
	if bind.NeedsHistory(stored.Type) {
		e.texts.mu.Lock()
		defer e.texts.mu.Unlock()
		t = &e.texts.texts
	}
	t.sanitised = true
	text, err := t.of(ctx, e.Log, tenant, stored)
	if stored.Type == event.TypeToolObserved {
		return text, err // It is long, and all of it was read with its payload.
	}
	return redact.Text(text), err
}
