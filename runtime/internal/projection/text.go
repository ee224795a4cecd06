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

// texts finds the recall text of a tenant's events.
type texts struct {
	given bind.Texts
	nodes *nodeCache
	// sanitised leaves out the secrets that only a member's name shows.
	sanitised bool
}

func (t texts) of(ctx context.Context, l log.Log, tenant string, e *event.Event) (string, error) {
	if !bind.NeedsHistory(e.Type) {
		return t.given.Of(e.Type, t.payload(e)), nil
	}
	key := nodeKey{tenant, e.EntityID}
	node := t.nodes.take(key)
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
	t.nodes.put(key, node)
	return text, nil
}

// payload returns what an event's text is made from.
func (t texts) payload(e *event.Event) []byte {
	_, given := t.given[e.Type]
	// The key of an approved record is a title, such as rotate-api-key.
	if !t.sanitised || !given && !slices.Contains(structured, e.Type) || e.Standing() == event.StandingApproved {
		return e.Payload
	}
	cleaned, _, _ := redact.JSON(e.Payload, nil) // The log holds only JSON.
	return cleaned
}

// nodeCache remembers merged nodes. The text of a node's update needs the node's
// history, so a run of updates would otherwise cost its square. A node is taken
// out while it is read on, so that nobody waits for another's read of the log.
type nodeCache struct {
	mu    sync.Mutex
	nodes map[nodeKey]*mergedNode
	bytes int
}

type nodeKey struct{ tenant, entity string }

type mergedNode struct {
	bind.Node
	offset uint64
	bytes  int
}

func newNodeCache() *nodeCache { return new(nodeCache) }

func (c *nodeCache) take(key nodeKey) *mergedNode {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.remove(key)
}

func (c *nodeCache) put(key nodeKey, node *mergedNode) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(key)
	for other := range c.nodes {
		if c.bytes+node.bytes <= keptNodeBytes {
			break
		}
		c.remove(other)
	}
	if c.nodes == nil {
		c.nodes = map[nodeKey]*mergedNode{}
	}
	c.nodes[key] = node
	c.bytes += node.bytes
}

func (c *nodeCache) remove(key nodeKey) *mergedNode {
	node := c.nodes[key]
	if node != nil {
		delete(c.nodes, key)
		c.bytes -= node.bytes
	}
	return node
}

// Text returns a stored event's recall text as a reader may be shown it: what
// plugins are given, less its secrets. They go before anything cuts the text,
// since a part of a key is not known for one.
func (e *Engine) Text(ctx context.Context, tenant string, given bind.Texts, stored *event.Event) (string, error) {
	text, err := texts{given: given, nodes: e.shown.Load(), sanitised: true}.of(ctx, e.Log, tenant, stored)
	if stored.Type == event.TypeToolObserved {
		return text, err // It is long, and all of it was read with its payload.
	}
	return redact.Text(text), err
}
