package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

var provenanceTools = sync.OnceValue(func() []tool {
	return []tool{
		define("memrt_decide", adds, decide,
			"Record an action that you chose and the memories it rests on, so that it can be traced, and found again if one of them proves wrong."),
		define("memrt_why", reads, why,
			"Trace a decision to the memories behind it, or a memory to its sources and the decisions that relied on it. Shows what has been corrected since."),
		define("memrt_why_not", reads, whyNot,
			"Find out why prime_recall did not return something you expected. Give the same arguments, and the memory's id or a phrase of it. "+
				"It names the step that lost it, and the remedy."),
		define("prime_history", reads, history,
			"List all that was recorded about one entity, oldest first, including what has since been corrected or deleted."),
	}
})

type decideArguments struct {
	Action         string   `json:"action" jsonschema:"What you decided, and why."`
	MemoryEventIDs []string `json:"memory_event_ids,omitempty" jsonschema:"The ids of the memories that you relied on."`
	Model          string   `json:"model,omitempty" jsonschema:"The model that decided."`
	writeScope
}

func decide(ctx context.Context, c call, a decideArguments) (written, error) {
	project, err := c.project(a.Project)
	if err != nil {
		return written{}, err
	}
	decided, err := c.Decide(ctx, runtime.DecideRequest{Tenant: c.Tenant, Action: a.Action, MemoryEventIDs: a.MemoryEventIDs, Model: a.Model, Project: project})
	return written{decided.ID, decided.EntityID}, err
}

type whyArguments struct {
	ID    string `json:"id" jsonschema:"The id of a decision or a memory."`
	Limit int    `json:"limit,omitempty" jsonschema:"The most decisions to list. The default is 50."`
}

type whyResult struct {
	quoted
	runtime.Provenance
}

func why(ctx context.Context, c call, a whyArguments) (whyResult, error) {
	traced, err := c.Why(ctx, runtime.WhyRequest{Tenant: c.Tenant, ID: a.ID, Limit: cmp.Or(a.Limit, defaultRows)})
	return whyResult{asEvidence, traced}, err
}

type whyNotArguments struct {
	question
	Expect string `json:"expect" jsonschema:"The missing memory's id, or a phrase of its text."`
}

type whyNotResult struct {
	quoted
	runtime.Diagnosis
}

func whyNot(ctx context.Context, c call, a whyNotArguments) (whyNotResult, error) {
	request, err := a.request(c)
	if err != nil {
		return whyNotResult{}, err
	}
	diagnosis, err := c.WhyNot(ctx, runtime.WhyNotRequest{RecallRequest: request, Expect: a.Expect})
	return whyNotResult{asEvidence, diagnosis}, err
}

type eventRow struct {
	ID        string          `json:"id"`
	EntityID  string          `json:"entity_id"`
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Standing  event.Standing  `json:"standing"`
	Project   string          `json:"project,omitempty"`
	Payload   json.RawMessage `json:"payload"`
}

func rowOfEvent(e *event.Event) eventRow {
	var metadata map[string]any
	_ = json.Unmarshal(e.Metadata, &metadata) // It is an object, or absent.
	project, _ := metadata["project"].(string)
	return eventRow{e.ID, e.EntityID, e.Type, e.Timestamp.Local(), e.Standing(), project, e.Payload}
}

type historyArguments struct {
	EntityID string `json:"entity_id" jsonschema:"Such as node:TYPE:ID, edge:ID or user:42."`
	Limit    int    `json:"limit,omitempty" jsonschema:"Events in a page. The default is 50."`
	Cursor   uint64 `json:"cursor,omitempty" jsonschema:"The last page's next_cursor."`
	readScope
}

type historyResult struct {
	quoted
	coverage
	Events     []eventRow `json:"events"`
	NextCursor uint64     `json:"next_cursor,omitempty" jsonschema:"Absent on the last page."`
}

func history(ctx context.Context, c call, a historyArguments) (r historyResult, _ error) {
	project, err := c.project(a.Project)
	if err != nil {
		return r, err
	}
	if a.EntityID == "" {
		return r, fmt.Errorf("%w: entity_id is empty", runtime.ErrInvalid)
	}
	page, err := c.Events(ctx, runtime.EventsRequest{Tenant: c.Tenant, EntityID: a.EntityID, Limit: cmp.Or(a.Limit, defaultRows), Cursor: a.Cursor})
	r = historyResult{quoted: asEvidence, coverage: coverage{page.Status, page.Reason}, Events: []eventRow{}}
	for i := range page.Events {
		if row := rowOfEvent(&page.Events[i]); project == "" || row.Project == "" || row.Project == project {
			r.Events = append(r.Events, row)
		} else {
			r.lacking(`other projects' events are left out: project "*" shows them`)
		}
	}
	if page.More {
		r.NextCursor = page.Cursor
	}
	return r, err
}
