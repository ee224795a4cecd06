package extract

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/plainjson"
)

// A mark says what became of a message. It is stored with the message's facts, and is derived from
// the message, so it is refused or erased with that. It outlives a fact that is forgotten alone,
// which therefore does not come back.
const (
	typeRead    = "memrt.extraction.read"
	typeSkipped = "memrt.extraction.skipped"
	markEntity  = "memrt:extraction"
	markFormat  = 1
)

type mark struct {
	Format int `json:"format"`
	// Through is the offset of the space's last message that has a mark.
	Through       uint64 `json:"through"`
	PromptVersion int    `json:"prompt_version"`
	Model         string `json:"model,omitempty"`
	Dropped       int    `json:"dropped,omitempty"`
}

func markID(markType, messageID string) string {
	return fmt.Sprintf("%s:%.16x", markEntity, sha256.Sum256([]byte(markType+" "+messageID)))
}

func newMark(markType, messageID string, through uint64, found *findings) event.Event {
	return event.Event{
		ID: markID(markType, messageID), Type: markType, EntityID: markEntity,
		Payload:  plainjson.Of(mark{markFormat, through, promptVersion, found.model, found.dropped}),
		Metadata: plainjson.Of(map[string]any{event.DerivedFrom: []string{messageID}}),
	}
}

// space is one user's log.
type space struct {
	log  log.Log
	name string
}

// through returns the offset up to which every message has a mark.
func (sp space) through(ctx context.Context) (uint64, error) {
	for e, err := range sp.log.Read(ctx, sp.name, log.Filter{Types: []string{typeRead, typeSkipped}, Reverse: true}) {
		var m mark
		if err == nil {
			err = log.Decode(&e, &m, markFormat)
		}
		return m.Through, err
	}
	return 0, nil
}

func (sp space) hasMark(ctx context.Context, markType, messageID string) (bool, error) {
	_, err := sp.log.ByID(ctx, sp.name, markID(markType, messageID))
	switch {
	case errors.Is(err, log.ErrForgotten):
		return true, nil
	case errors.Is(err, log.ErrNotFound):
		return false, nil
	}
	return err == nil, err
}

// usersWords returns the text of a user's own message, or of a correction of one, and "" for any
// other event. It goes by the role that the application gave, since few tokens may vouch for that.
func usersWords(e *event.Event) string {
	switch {
	case e.Stamp.Route != "" || bind.StringMember(e.Metadata, "origin") != string(event.StandingUser):
		return ""
	case e.Type == event.TypeMessageRecorded && bind.StringMember(e.Payload, "speaker") == string(event.StandingUser):
		return bind.StringMember(e.Payload, "text")
	case e.Type == event.TypeMemoryCorrected && endsText(e):
		return bind.StringMember(e.Payload, "value")
	}
	return ""
}

// endsText reports whether an event corrects or retracts a memory that is no fact, such as a message.
func endsText(e *event.Event) bool {
	_, ends := log.Supersedes(e)
	return ends && !log.IsStandIn(e) && bind.StringMember(e.Payload, "key") == event.TextKey
}

// unread yields the messages after an offset that have no mark. The end of a
// message counts as one, so that its mark says that its facts have ended too.
func (sp space) unread(ctx context.Context, after uint64) iter.Seq2[event.Event, error] {
	filter := log.Filter{After: after, Types: []string{event.TypeMessageRecorded, event.TypeMemoryCorrected, event.TypeMemoryRetracted}}
	return func(yield func(event.Event, error) bool) {
		for e, err := range sp.log.Read(ctx, sp.name, filter) {
			if err == nil && usersWords(&e) == "" && !endsText(&e) {
				continue
			}
			var marked bool
			for _, markType := range []string{typeRead, typeSkipped} {
				if err == nil && !marked {
					marked, err = sp.hasMark(ctx, markType, e.ID)
				}
			}
			if !marked && !yield(e, err) {
				return
			}
		}
	}
}

// skipped yields the messages after an offset that the model could not read, and has not since.
func (sp space) skipped(ctx context.Context, after uint64) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for m, err := range sp.log.Read(ctx, sp.name, log.Filter{Types: []string{typeSkipped}}) {
			var message event.Event
			var read bool
			if err == nil {
				message, err = sp.sourceOf(ctx, &m)
			}
			if err == nil && message.Offset > after {
				read, err = sp.hasMark(ctx, typeRead, message.ID)
			}
			if (err != nil || message.Offset > after && !read) && !yield(message, err) {
				return
			}
		}
	}
}

// sourceOf returns the message that a mark or a fact comes from, or an empty event if that is gone.
func (sp space) sourceOf(ctx context.Context, e *event.Event) (event.Event, error) {
	for _, id := range erasure.Sources(e) {
		if source, err := sp.log.ByID(ctx, sp.name, id); !errors.Is(err, log.ErrNotFound) {
			return source, err
		}
	}
	return event.Event{}, nil
}

// first returns the first of some events, or an empty one.
func first(events iter.Seq2[event.Event, error]) (event.Event, error) {
	for e, err := range events {
		return e, err
	}
	return event.Event{}, nil
}
