package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/doubt"
	"github.com/memrt/memrt/runtime/internal/projection"
)

// NodesRequest reads nodes of the graph: those that it names, or else the newest of a type.
type NodesRequest struct {
	Tenant string `json:"-"`
	// IDs holds up to 1,000 entity ids, or bare ids that only one node has.
	IDs      []string `json:"ids,omitempty"`
	NodeType string   `json:"node_type,omitempty"`
	// Project, OrNoProject and Limit go with NodeType, and are as in [RecallRequest].
	Project     string `json:"project,omitempty"`
	OrNoProject bool   `json:"or_no_project,omitempty"`
	Limit       int    `json:"limit,omitempty"`
}

// Node is a node as the graph has it now.
type Node struct {
	EntityID string `json:"entity_id"`
	NodeType string `json:"node_type"`
	// Properties is an object, with every update merged in.
	Properties json.RawMessage `json:"properties"`
	Project    string          `json:"project,omitempty"`
	// EventID, Offset, Timestamp and Standing are those of its latest event.
	EventID   string         `json:"event_id"`
	Offset    uint64         `json:"offset"`
	Timestamp time.Time      `json:"timestamp"`
	Standing  event.Standing `json:"standing"`
}

// Nodes leaves out whatever is unknown, deleted or outside the caller's projects.
type Nodes struct {
	Nodes  []Node `json:"nodes"`
	Status Health `json:"status"`
	Reason string `json:"reason,omitempty"`
}

// Nodes returns nodes with their properties.
func (s *Store) Nodes(ctx context.Context, request NodesRequest) (Nodes, error) {
	switch {
	case len(request.IDs) > 0 && request.NodeType != "":
		return Nodes{}, fail(ErrInvalid, "give ids or node_type, not both")
	case len(request.IDs) > maxHits || request.Limit < 0 || request.Limit > maxHits:
		return Nodes{}, fail(ErrInvalid, "one call reads from 1 to %d nodes", maxHits)
	}
	at, err := s.point(ctx, request.Tenant, AsOf{}, 0)
	if err != nil {
		return Nodes{}, err
	}
	ids, coverage := request.IDs, Answer{Status: OK}
	if request.NodeType != "" {
		if ids, coverage, err = s.newestOfType(ctx, at, request); err != nil {
			return Nodes{}, err
		}
	}
	nodes := []Node{}
	for _, id := range ids {
		node, answer, err := s.node(ctx, at, id)
		if errors.Is(err, errNoNode) {
			continue
		} else if err != nil {
			return Nodes{}, err
		}
		if coverage = coverage.limitedBy(answer); answer.Status == Unavailable {
			break
		}
		nodes = append(nodes, node)
	}
	return Nodes{Nodes: nodes, Status: coverage.Status, Reason: coverage.Reason}, nil
}

func (s *Store) newestOfType(ctx context.Context, at projection.Point, r NodesRequest) (ids []string, _ Answer, _ error) {
	allow, err := s.allow(ctx, at, narrowing{Project: r.Project, OrNoProject: r.OrNoProject, NodeType: r.NodeType})
	if err != nil {
		return nil, Answer{}, err
	}
	for it := allow.offsets.ReverseIterator(); it.HasNext() && len(ids) < cmp.Or(r.Limit, defaultHits); {
		e, err := s.log.ByOffset(ctx, at.Tenant, it.Next())
		if err == nil {
			ids = append(ids, e.EntityID)
		} else if !errors.Is(err, ErrNotFound) {
			return nil, Answer{}, err
		}
	}
	return ids, allow.Answer, nil
}

var errNoNode = errors.New("no such node")

// node gives errNoNode alike for one that is unknown, deleted or another project's.
func (s *Store) node(ctx context.Context, at projection.Point, id string) (node Node, _ Answer, _ error) {
	answer, err := withPlugin(s, graphPlugin, at.Tenant, func(p *installed) (Answer, error) {
		return s.ask(ctx, p.Plugin, at, Question{"node", plainJSON(map[string]string{"id": id})}, nil)
	})
	switch {
	case errors.Is(err, ErrInvalid):
		return node, answer, errNoNode
	case errors.Is(err, ErrNotFound):
		return node, Answer{Status: Unavailable, Reason: err.Error()}, nil
	case err != nil || answer.Status == Unavailable:
		return node, answer, err
	}
	if err := json.Unmarshal(answer.Result, &node); err != nil {
		return node, Answer{Status: Unavailable, Reason: "graph node gave an answer of the wrong shape: " + err.Error()}, nil
	}
	view := s.view(ctx, at.Tenant)
	latest, err := view.ByOffset(ctx, node.Offset)
	if errors.Is(err, ErrNotFound) {
		return Node{}, answer, errNoNode
	} else if err != nil {
		return Node{}, answer, err
	}
	node.EventID, node.Timestamp, node.Standing = latest.ID, latest.Timestamp, latest.Standing()
	if node.Project, err = view.Of(ctx, &latest, rules.Project); err != nil {
		return Node{}, answer, err
	}
	answer, err = s.unlessChanged(ctx, at, answer, doubt.Changes, func(e *event.Event) bool { return e.EntityID == node.EntityID })
	return node, answer, err
}
