package featuretest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
)

// Calls are what a [Base] and a whole store have in common.
type Calls interface {
	Append(ctx context.Context, tenant string, events ...event.Event) (ingest.Appended, error)
	Capture(context.Context, agent.CaptureRequest) (agent.Captured, error)
	Events(context.Context, reads.EventsRequest) (reads.EventsPage, error)
	Query(context.Context, reads.QueryRequest) (reads.Answer, error)
	Recall(context.Context, recall.RecallRequest) (recall.Recalled, error)
}

// Driver writes and reads the default tenant, and fails the test at an error.
// Its writes return their last offset.
type Driver struct {
	T     testing.TB
	Calls Calls
}

// Add appends a batch.
func (d Driver) Add(events ...event.Event) uint64 {
	d.T.Helper()
	return Must(d.Calls.Append(d.T.Context(), "", events...))(d.T).LastOffset
}

// Placed makes an event. With no project it has no metadata.
func Placed(t testing.TB, project, id, entity string, payload event.Payload) event.Event {
	t.Helper()
	e := Must(event.New(entity, payload))(t)
	e.ID = id
	if project != "" {
		Metadata("project", project)(&e)
	}
	return e
}

// Metadata returns a change that gives an event one member of metadata.
func Metadata(key, value string) func(*event.Event) {
	return func(e *event.Event) { e.Metadata = fmt.Appendf(nil, `{%q:%q}`, key, value) }
}

// Note makes an event of the type "note."+id.
func Note(id, metadata string) event.Event {
	return event.Event{ID: id, Type: "note." + id, EntityID: id, Payload: []byte(`{"text":"word"}`), Metadata: []byte(metadata)}
}

// Write appends a typed payload.
func (d Driver) Write(id, entity string, payload event.Payload) uint64 {
	d.T.Helper()
	return d.Add(Placed(d.T, "", id, entity, payload))
}

// Say appends a message, in a conversation of its own.
func (d Driver) Say(id, text string) uint64 {
	d.T.Helper()
	return d.Write(id, "chat:"+id, event.MessageRecorded{Speaker: "Ada", Text: text})
}

// Turn appends a message of one conversation. change may set its time or metadata.
func (d Driver) Turn(id, speaker, text string, change ...func(*event.Event)) {
	d.T.Helper()
	e := Placed(d.T, "", id, "chat", event.MessageRecorded{Speaker: speaker, Text: text})
	for _, change := range change {
		change(&e)
	}
	d.Add(e)
}

// Chatter appends enough messages for a checkpoint.
func (d Driver) Chatter() uint64 {
	d.T.Helper()
	events := make([]event.Event, 300)
	for i := range events {
		events[i] = Must(event.New("chat", event.MessageRecorded{Speaker: "Bo", Text: fmt.Sprint("filler ", i)}))(d.T)
	}
	return d.Add(events...)
}

// Node creates a node of the type "n".
func (d Driver) Node(id string, properties map[string]any) uint64 {
	d.T.Helper()
	return d.Write(id, event.NodeEntity("n", id), event.NodeCreated{ID: id, NodeType: "n", Properties: properties})
}

// Edge links two such nodes.
func (d Driver) Edge(from, to string) uint64 {
	d.T.Helper()
	id := from + "-" + to
	return d.Write(id, event.EdgeEntity(id), event.EdgeCreated{ID: id, Source: event.NodeEntity("n", from), Target: event.NodeEntity("n", to), Relation: "about"})
}

// WantEvents holds the log to its events' ids, with spaces between.
func (d Driver) WantEvents(want string) {
	d.T.Helper()
	var ids []string
	for _, e := range Must(d.Calls.Events(d.T.Context(), reads.EventsRequest{}))(d.T).Events {
		ids = append(ids, e.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		d.T.Fatalf("the events are %q, want %q", got, want)
	}
}

// Reachable returns, in the order of their ids, all the events that a recall can find: the
// faint ones too, and the copies that a hit stands for.
func (d Driver) Reachable(request recall.RecallRequest) (ids []string) {
	d.T.Helper()
	request.MinRelevance = new(0.0)
	for _, hit := range d.recall(request) {
		ids = append(append(ids, hit.ID), hit.Copies...)
	}
	slices.Sort(ids)
	return ids
}

// Hits returns the ids that a recall finds.
func (d Driver) Hits(request recall.RecallRequest) (ids []string) {
	d.T.Helper()
	for _, hit := range d.recall(request) {
		ids = append(ids, hit.ID)
	}
	return ids
}

// recall fails unless the keyword arm is well.
func (d Driver) recall(request recall.RecallRequest) []recall.Hit {
	d.T.Helper()
	recalled := Must(d.Calls.Recall(d.T.Context(), request))(d.T)
	if arm := recalled.Arms["bm25"]; arm.Status != health.OK {
		d.T.Fatalf("bm25: %+v", arm)
	}
	return recalled.Hits
}

// Finds holds a recall to its hits, best first.
func (d Driver) Finds(request recall.RecallRequest, want ...string) {
	d.T.Helper()
	if got := d.Hits(request); !slices.Equal(got, want) {
		d.T.Errorf("%q finds %q, want %q", request.Query, got, want)
	}
}

// Means holds the vector arm to its best hit and its status, and returns the answer.
func (d Driver) Means(request recall.RecallRequest, best string, status health.Health) recall.Recalled {
	d.T.Helper()
	request.Arms = []string{"vector"}
	r := Must(d.Calls.Recall(d.T.Context(), request))(d.T)
	got := ""
	if len(r.Hits) > 0 {
		got = r.Hits[0].ID
	}
	if got != best || r.Arms["vector"].Status != status {
		d.T.Fatalf("%q finds %q with %+v, want %q and %s", request.Query, got, r.Arms["vector"], best, status)
	}
	return r
}
