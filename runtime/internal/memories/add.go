package memories

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/chat"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/users"
)

const (
	// maxTurns leaves room in a batch for the record of the call.
	maxTurns          = event.MaxBatchEvents - 1
	maxSessionIDBytes = 1000
)

// ChatMessages is JSON: a list of messages as a model's API takes or returns them, or a string that the user said.
type ChatMessages json.RawMessage

// MarshalJSON implements json.Marshaler.
func (m ChatMessages) MarshalJSON() ([]byte, error) { return json.RawMessage(m).MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (m *ChatMessages) UnmarshalJSON(data []byte) error {
	return (*json.RawMessage)(m).UnmarshalJSON(data)
}

// AddMemoriesRequest remembers what was said with a user.
type AddMemoriesRequest struct {
	Tenant   string       `json:"-"`
	UserID   string       `json:"user_id"`
	Messages ChatMessages `json:"messages"`
	// SessionID names the conversation. It may then be sent again as it grows, and only the new turns are stored.
	SessionID string `json:"session_id,omitempty"`
	// Metadata goes on each new memory.
	Metadata MemoryMetadata `json:"metadata,omitempty"`
	// IdempotencyKey names the call. Another with the same key stores nothing, and gets the same ids.
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// AddedMemories tells what became of a call's messages.
type AddedMemories struct {
	// IDs are those of the memories that the call stored, in order.
	IDs []string `json:"ids" nullable:"false"`
	// Duplicates counts the turns that were there already, or had been and were forgotten.
	Duplicates int `json:"duplicates"`
	// Skipped counts what is not kept: instructions, reasoning, images and files.
	Skipped int `json:"skipped"`
}

// AddMemories sanitises a conversation and stores its new turns, all or nothing. A tool's
// call and its result are memories of their own, and never the user's words.
func (s *Service) AddMemories(ctx context.Context, request AddMemoriesRequest) (AddedMemories, error) {
	conversation, err := chat.Read(json.RawMessage(request.Messages))
	if err = cmp.Or(err, request.check(len(conversation.Turns))); err != nil {
		return AddedMemories{}, err
	}
	a := addition{Service: s, request: &request, plain: conversation.Plain, entity: "conversation:" + event.NewID()}
	if request.SessionID != "" {
		a.entity = redact.Entity("session:" + request.SessionID)
	}
	for _, turn := range conversation.Turns {
		e, err := a.newEvent(ctx, turn)
		if err != nil {
			return AddedMemories{}, err
		}
		a.turns = append(a.turns, e)
	}
	for {
		ids, err := a.try(ctx)
		if !errors.Is(err, errOvertaken) {
			return AddedMemories{IDs: ids, Duplicates: len(a.turns) - len(ids), Skipped: conversation.Skipped}, err
		}
	}
}

func (r *AddMemoriesRequest) check(turns int) error {
	for _, key := range users.OwnKeys {
		if _, given := r.Metadata[key]; given {
			return fault.Invalid("metadata has the key %q, which memrt sets itself: choose another", key)
		}
	}
	switch {
	case turns > maxTurns:
		return fault.TooLarge("there are %d turns, past the limit of %d: split them", turns, maxTurns)
	case len(r.SessionID) > maxSessionIDBytes:
		return fault.TooLarge("session_id is %d bytes, past the limit of %d", len(r.SessionID), maxSessionIDBytes)
	}
	return fault.CheckText(r.SessionID, r.IdempotencyKey, string(r.Messages))
}

// addition is one call under way.
type addition struct {
	*Service
	request *AddMemoriesRequest
	entity  string
	// turns are sanitised, and have neither ids nor marks.
	turns []event.Event
	// plain means that they came as a string.
	plain bool
}

// errOvertaken means that another call came between reading and writing.
var errOvertaken = errors.New("overtaken")

func (a *addition) newEvent(ctx context.Context, turn chat.Turn) (event.Event, error) {
	var payload event.Payload = event.MessageRecorded{Speaker: turn.Role, Text: turn.Text}
	switch {
	case turn.Input != nil:
		payload = event.ToolObserved{Tool: turn.Tool, Input: turn.Input}
	case turn.Role == chat.Tool:
		payload = event.ToolObserved{Tool: turn.Tool, Output: turn.Text, Failed: turn.Failed}
	}
	metadata := MemoryMetadata{"origin": plainjson.Of(turn.Role)}
	if turn.Role == chat.Assistant {
		metadata["origin"] = plainjson.Of(event.StandingAgent)
	}
	if project := access.ProjectOf(ctx, ""); project != "" {
		metadata["project"] = plainjson.Of(project)
	}
	maps.Copy(metadata, a.request.Metadata)
	e := event.Event{Type: payload.EventType(), EntityID: a.entity, Timestamp: turn.Time, Payload: plainjson.Of(payload)}
	var err error
	if e.Metadata, err = json.Marshal(metadata); err != nil {
		return e, fault.Invalid("metadata is not JSON: %v", err)
	}
	return e, ingest.RedactContent(&e)
}

// try returns the ids of what the call has stored.
func (a *addition) try(ctx context.Context) (ids []string, err error) {
	space := a.request.Tenant
	head, err := a.Log.Basis(ctx, space)
	if err != nil {
		return nil, err
	}
	if ids, isRetry, err := a.earlierTry(ctx); err != nil || isRetry {
		return ids, err
	}
	batch, err := a.newTurns(ctx)
	if err != nil {
		return nil, err
	}
	ids = []string{}
	for i := range batch {
		ids = append(ids, batch[i].ID)
	}
	if len(batch) > 0 && a.request.SessionID != "" {
		batch[0].ExpectedOffset = &head
	}
	if batch, err = a.Ingest.Admit(ctx, space, "", batch); err != nil {
		return nil, err
	}
	if len(batch) > 0 && a.request.IdempotencyKey != "" {
		batch = append(batch, a.newCall(ids))
	}
	stored, err := a.Ingest.Store(ctx, space, batch)
	if a.wasOvertaken(ctx, space, head, err) {
		return nil, errOvertaken
	}
	if stored.Appended > 0 {
		a.Ingest.Appended(space, batch)
	}
	return ids, err
}

// newTurns returns the turns that are to be stored, with their ids and marks.
func (a *addition) newTurns(ctx context.Context) (batch []event.Event, err error) {
	if a.request.SessionID == "" {
		for _, e := range a.turns {
			batch = append(batch, a.marked(e, event.NewID(), mark{}))
		}
		return batch, nil
	}
	session, err := a.readSession(ctx)
	if err != nil {
		return nil, err
	}
	contents := make([]digest, len(a.turns))
	for i := range a.turns {
		contents[i] = digestOf(&a.turns[i])
	}
	// With a key to tell a retry by, a lone turn is newly said, unless it is the whole conversation again.
	isSaidNow := a.request.IdempotencyKey != "" && len(contents) == 1 && (a.plain || session.last > 0)
	first, isNew := session.place(contents, !isSaidNow)
	for i, e := range a.turns {
		if isNew[i] {
			batch = append(batch, a.marked(e, session.id(first+i, contents[i]), mark{Salt: session.salt, Turn: first + i}))
		}
	}
	return batch, session.failure
}

// marked comes after sanitising, which might take a session's id for a secret.
func (a *addition) marked(e event.Event, id string, m mark) event.Event {
	var metadata MemoryMetadata
	_ = json.Unmarshal(e.Metadata, &metadata) // It was written from one.
	m.Format = markFormat
	metadata[users.MarkKey] = plainjson.Of(m)
	if a.request.SessionID != "" {
		metadata["session_id"] = plainjson.Of(a.request.SessionID)
	}
	e.ID, e.Metadata = id, plainjson.Of(metadata)
	return e
}
