package graph

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/doubt"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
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
	Nodes  []Node        `json:"nodes"`
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// Nodes returns nodes with their properties.
func (s *Service) Nodes(ctx context.Context, request NodesRequest) (Nodes, error) {
	switch {
	case len(request.IDs) > 0 && request.NodeType != "":
		return Nodes{}, fault.Invalid("give ids or node_type, not both")
	case len(request.IDs) > maxNodes || request.Limit < 0 || request.Limit > maxNodes:
		return Nodes{}, fault.Invalid("one call reads from 1 to %d nodes", maxNodes)
	}
	at, err := s.Reads.Point(ctx, request.Tenant, timeline.AsOf{}, 0)
	if err != nil {
		return Nodes{}, err
	}
	ids, coverage := request.IDs, reads.Answer{Status: health.OK}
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
		coverage = coverage.LimitedBy(answer)
		if answer.Status == health.Unavailable {
			break
		}
		nodes = append(nodes, node)
	}
	return Nodes{Nodes: nodes, Status: coverage.Status, Reason: coverage.Reason}, nil
}

func (s *Service) newestOfType(ctx context.Context, at projection.Point, r NodesRequest) (ids []string, _ reads.Answer, _ error) {
	allow, err := s.Reads.Allow(ctx, at, reads.Filter{Project: r.Project, OrNoProject: r.OrNoProject, NodeType: r.NodeType})
	if err != nil {
		return nil, reads.Answer{}, err
	}
	for it := allow.Offsets.ReverseIterator(); it.HasNext() && len(ids) < cmp.Or(r.Limit, defaultNodes); {
		e, err := s.Log.ByOffset(ctx, at.Tenant, it.Next())
		if err == nil {
			ids = append(ids, e.EntityID)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return nil, reads.Answer{}, err
		}
	}
	return ids, allow.Answer, nil
}

var errNoNode = errors.New("no such node")

// node gives errNoNode alike for one that is unknown, deleted or another project's.
func (s *Service) node(ctx context.Context, at projection.Point, id string) (node Node, _ reads.Answer, _ error) {
	holder := s.Reads.Holder(abi.RoleLinks, at)
	answer, err := s.Reads.AskNamed(ctx, holder, at, reads.Question{Query: "node", Arguments: plainjson.Of(map[string]string{"id": id})}, nil)
	switch {
	case errors.Is(err, fault.ErrInvalid):
		return node, answer, errNoNode
	case errors.Is(err, fault.ErrNotFound):
		return node, reads.Answer{Status: health.Unavailable, Reason: err.Error()}, nil
	case err != nil || answer.Status == health.Unavailable:
		return node, answer, err
	}
	if err := json.Unmarshal(answer.Result, &node); err != nil {
		return node, reads.Answer{Status: health.Unavailable, Reason: holder + " node gave an answer of the wrong shape: " + err.Error()}, nil
	}
	view := access.View(ctx, s.Log, at.Tenant)
	latest, err := view.ByOffset(ctx, node.Offset)
	if errors.Is(err, fault.ErrNotFound) {
		return Node{}, answer, errNoNode
	} else if err != nil {
		return Node{}, answer, err
	}
	node.EventID, node.Timestamp, node.Standing = latest.ID, latest.Timestamp, latest.Standing()
	if node.Project, err = view.Of(ctx, &latest, rules.Project); err != nil {
		return Node{}, answer, err
	}
	answer, err = s.Reads.UnlessChanged(ctx, at, answer, doubt.Changes, func(e *event.Event) bool { return e.EntityID == node.EntityID })
	return node, answer, err
}
