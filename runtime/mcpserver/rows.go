package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// memoryRow is as much of a hit as a model has use for.
type memoryRow struct {
	ID           string         `json:"id" jsonschema:"What the memrt_ tools take as a memory's id."`
	EntityID     string         `json:"entity_id"`
	EventType    string         `json:"event_type"`
	Text         string         `json:"text"`
	Truncated    bool           `json:"truncated,omitempty" jsonschema:"memrt_expand has the whole text."`
	Timestamp    time.Time      `json:"timestamp"`
	Standing     event.Standing `json:"standing" jsonschema:"Whose word it is: approved, user, tool, agent or model."`
	Source       string         `json:"source,omitempty" jsonschema:"The source that memrt vouches for."`
	Project      string         `json:"project,omitempty"`
	Global       bool           `json:"global,omitempty" jsonschema:"It is of no project, so it may not be about this one."`
	Score        float64        `json:"score,omitempty"`
	Relevance    float64        `json:"relevance,omitempty" jsonschema:"From 0 to 1. Below 0.5 it is doubtful."`
	OutdatedBy   string         `json:"outdated_by,omitempty" jsonschema:"A later memory that seems to replace it."`
	OutdatedAt   time.Time      `json:"outdated_at,omitzero"`
	Replaces     string         `json:"replaces,omitempty" jsonschema:"An earlier memory that it seems to replace."`
	ReplacesFrom time.Time      `json:"replaces_from,omitzero"`
}

func memoryRows(hits []runtime.Hit) []memoryRow {
	rows := make([]memoryRow, len(hits))
	for i, h := range hits {
		rows[i] = memoryRow{
			h.ID, h.EntityID, h.EventType, h.Text, h.Truncated, h.Timestamp.Local(), h.Standing, h.Stamp.Source, h.Source.Project, h.Global, h.Score,
			h.Relevance, h.OutdatedBy, h.OutdatedAt.Local(), h.Replaces, h.ReplacesFrom.Local(),
		}
	}
	return rows
}

// nodeRow and vectorRow have AllSource's fields, where "id" is the entity's.
type nodeRow struct {
	ID         string         `json:"id" jsonschema:"The entity id, which the prime_ tools take."`
	Type       string         `json:"type"`
	Name       string         `json:"name,omitempty"`
	Properties object         `json:"properties,omitzero"`
	At         string         `json:"at" jsonschema:"The day it last changed."`
	Standing   event.Standing `json:"standing"`
	Project    string         `json:"project,omitempty"`
	Score      float64        `json:"score,omitempty"`
	Depth      int            `json:"depth,omitempty"`
	// From, Relation and Direction say how a walk reached it.
	From      string `json:"from,omitempty"`
	Relation  string `json:"relation,omitempty"`
	Direction string `json:"direction,omitempty"`
}

type vectorRow struct {
	ID    string  `json:"id"`
	Score float64 `json:"score"`
	Text  string  `json:"text"`
}

type nodeFields struct {
	Fields string `json:"fields,omitempty" enum:"summary,full" jsonschema:"summary gives each node's name in place of its properties."`
}

func (f nodeFields) row(n runtime.Node, row nodeRow) nodeRow {
	row.ID, row.Type, row.At, row.Standing, row.Project = n.EntityID, n.NodeType, day(n.Timestamp), n.Standing, n.Project
	if f.Fields != "summary" {
		row.Properties = object{n.Properties}
		return row
	}
	var names struct{ Name, Title, Label, Text string }
	_ = json.Unmarshal(n.Properties, &names) // One that is no string is passed over.
	row.Name = cmp.Or(names.Name, names.Title, names.Label, names.Text)
	return row
}

// describe fills in rows that have an id, and drops those whose node is gone.
func (c call) describe(ctx context.Context, rows []nodeRow, fields nodeFields, s *coverage) ([]nodeRow, error) {
	described, byID, request := []nodeRow{}, map[string]nodeRow{}, runtime.NodesRequest{Tenant: c.Tenant}
	for _, row := range rows {
		if _, seen := byID[row.ID]; !seen {
			byID[row.ID], request.IDs = row, append(request.IDs, row.ID)
		}
	}
	if len(rows) == 0 {
		return described, nil
	}
	found, err := c.Nodes(ctx, request)
	s.lacking(found.Reason)
	for _, n := range found.Nodes {
		described = append(described, fields.row(n, byID[n.EntityID]))
	}
	return described, err
}

func nodesAmong(hits []runtime.Hit) (rows []nodeRow) {
	for _, hit := range hits {
		if hit.EventType == event.TypeNodeCreated || hit.EventType == event.TypeNodeUpdated {
			rows = append(rows, nodeRow{ID: hit.EntityID, Score: hit.Score})
		}
	}
	return rows
}

func vectorRows(hits []runtime.Hit) []vectorRow {
	rows := []vectorRow{}
	for _, hit := range hits {
		rows = append(rows, vectorRow{hit.EntityID, hit.Score, hit.Text})
	}
	return rows
}
