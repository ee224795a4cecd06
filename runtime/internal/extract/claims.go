package extract

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/users"
)

const (
	// entity is that of the facts in a user's space.
	entity = "user"
	// maxKnownKeys is how many of the newest keys the model is shown.
	maxKnownKeys = 100
)

// claims are what a space holds about its user, as one message meets them.
type claims struct {
	space
	message *event.Event
	project string
	reader  *replay.Reader
	// records are those of that project, and of none.
	records []*replay.Record
}

func readClaims(ctx context.Context, sp space, message *event.Event, project string) (*claims, error) {
	c := &claims{space: sp, message: message, project: project, reader: &replay.Reader{Log: sp.log, Tenant: sp.name}}
	history, err := c.reader.Entity(ctx, entity)
	if err != nil {
		return nil, err
	}
	for _, r := range history.Records {
		if its := rules.Name(r.Project); r.Key != "" && (its == "" || its == project) {
			c.records = append(c.records, r)
		}
	}
	return c, nil
}

func projectOf(message *event.Event) string { return scope.Stated(message, rules.Project) }

func isModels(r *replay.Record) bool { return r.Stamp.Standing == string(event.StandingModel) }

// stands is also true of a value that an authority overrules, since that can come back.
func stands(r *replay.Record) bool { return r.Type != rules.Retracted && r.EndedBy == nil }

// keys returns the newest keys that have a value.
func (c *claims) keys() (keys []string) {
	for _, r := range slices.Backward(c.records) {
		if stands(r) && len(keys) < maxKnownKeys && keyOf(r.Key) == r.Key && !slices.Contains(keys, r.Key) {
			keys = append(keys, r.Key)
		}
	}
	return keys
}

// supportOf returns the standing events that give the same value as one.
func (c *claims) supportOf(key string, value json.RawMessage) (support []*replay.Record) {
	for _, r := range c.records {
		if stands(r) && r.Key == key && samejson.Equal(r.Value, value) {
			support = append(support, r)
		}
	}
	return support
}

// ownClaims returns, by their latest events, the standing values of a key that only the model has
// given. Ending an event ends all the support of its value, so the model must end no other.
func (c *claims) ownClaims(key string) (own []*replay.Record) {
	for _, r := range c.records {
		if r.Key != key || !stands(r) {
			continue
		}
		support := c.supportOf(key, r.Value)
		shared := slices.ContainsFunc(support, func(other *replay.Record) bool { return !isModels(other) || rules.Name(other.Project) != c.project })
		if !shared && r == support[len(support)-1] {
			own = append(own, r)
		}
	}
	return own
}

// changes returns the events that store some findings, unless the message has ended since the model was asked.
func (c *claims) changes(ctx context.Context, found *findings) ([]event.Event, error) {
	if live, err := c.reader.IsLive(ctx, c.message); err != nil || !live {
		return nil, err
	}
	said, err := c.momentOf(ctx, *c.message)
	if err != nil {
		return nil, err
	}
	var payloads []event.Payload
	for _, f := range found.facts {
		stated, err := c.state(ctx, f, said)
		if err != nil {
			return nil, err
		}
		payloads = append(payloads, stated...)
	}
	events := make([]event.Event, len(payloads))
	for i, payload := range payloads {
		if events[i], err = c.newEvent(payload, sharedMetadata(c.message), found.model, said.at); err != nil {
			return nil, err
		}
	}
	return events, nil
}

// state returns what makes a fact the model's word on its key. That is nothing if anyone else gives
// the value already or has written about the key since the message, or if a later message has settled it.
func (c *claims) state(ctx context.Context, f fact, said moment) (payloads []event.Payload, _ error) {
	value := plainjson.Of(f.value)
	for _, r := range c.records {
		if r.Key == f.key && !isModels(r) && (r.Offset > c.message.Offset || stands(r) && samejson.Equal(r.Value, value)) {
			return nil, nil
		}
	}
	var stated event.Payload = event.MemoryObserved{Key: f.key, Value: f.value}
	for _, r := range c.ownClaims(f.key) {
		if samejson.Equal(r.Value, value) {
			continue
		}
		if _, latest, err := c.grounds(ctx, r); err != nil || latest.compare(said) > 0 {
			return nil, err
		}
		inherits, err := c.wouldInherit(ctx, r)
		if err != nil {
			return nil, err
		}
		if !inherits && stated.EventType() == event.TypeMemoryObserved {
			stated = event.MemoryCorrected{Key: f.key, Value: f.value, Supersedes: r.ID}
		} else {
			payloads = append(payloads, event.MemoryRetracted{Key: f.key, Supersedes: r.ID, Reason: "a later message gives another value"})
		}
	}
	return append(payloads, stated), nil
}

// wouldInherit reports whether a claim has metadata that the message lacks, such as a session.
// A correction would take that on, and be found and forgotten by it.
func (c *claims) wouldInherit(ctx context.Context, claim *replay.Record) (bool, error) {
	e, err := c.log.ByOffset(ctx, c.name, claim.Offset)
	if err != nil && !errors.Is(err, log.ErrNotFound) {
		return false, err
	}
	given := sharedMetadata(c.message)
	for key, value := range sharedMetadata(&e) {
		if rules.Name(value) != "" && rules.Name(given[key]) == "" {
			return true, nil
		}
	}
	return false, nil
}

// grounds reports whether any message behind a value of the model's is live, and when the latest of those was said.
// One that has expired, and left its facts, counts as live.
func (c *claims) grounds(ctx context.Context, claim *replay.Record) (grounded bool, latest moment, _ error) {
	for _, r := range c.supportOf(claim.Key, claim.Value) {
		e, err := c.log.ByOffset(ctx, c.name, r.Offset)
		if errors.Is(err, log.ErrNotFound) {
			continue
		} else if err != nil {
			return false, moment{}, err
		}
		source, err := c.sourceOf(ctx, &e)
		if err != nil {
			return false, moment{}, err
		}
		live, said := true, moment{at: e.Timestamp}
		if source.Offset != 0 {
			var liveErr error
			live, liveErr = c.reader.IsLive(ctx, &source)
			said, err = c.momentOf(ctx, source)
			if err = cmp.Or(liveErr, err); err != nil {
				return false, moment{}, err
			}
		}
		if live && (!grounded || said.compare(latest) > 0) {
			grounded, latest = true, said
		}
	}
	return grounded, latest, nil
}

// moment orders messages by when they were said, and then by when they were stored.
type moment struct {
	at     time.Time
	offset uint64
}

func (m moment) compare(other moment) int {
	return cmp.Or(m.at.Compare(other.at), cmp.Compare(m.offset, other.offset))
}

// momentOf gives a correction the moment of the message that it corrects.
func (c *claims) momentOf(ctx context.Context, message event.Event) (moment, error) {
	original, err := log.Original(message, func(id string) (event.Event, error) { return c.log.ByID(ctx, c.name, id) })
	return moment{original.Timestamp, original.Offset}, err
}

// sharedMetadata returns the part of its metadata that a message shares with its facts, so that the same filters find them.
func sharedMetadata(e *event.Event) map[string]json.RawMessage {
	metadata := map[string]json.RawMessage{}
	maps.Copy(metadata, users.Metadata(e))
	if session := bind.Member(e.Metadata, "session_id"); session != nil {
		metadata["session_id"] = session
	}
	for _, key := range []string{"source_event_id", "model", "prompt_version"} {
		delete(metadata, key)
	}
	return metadata
}

// newEvent returns an event of the model's that is derived from the message, and adds that to its metadata.
func (c *claims) newEvent(payload event.Payload, metadata map[string]json.RawMessage, model string, at time.Time) (event.Event, error) {
	metadata["source_event_id"], metadata[event.DerivedFrom] = plainjson.Of(c.message.ID), plainjson.Of([]string{c.message.ID})
	if model != "" {
		metadata["model"], metadata["prompt_version"] = plainjson.Of(model), plainjson.Of(promptVersion)
	}
	e, err := ingest.NewEvent(event.NewID(), entity, payload, metadata)
	if err != nil {
		return e, err
	}
	e.TenantID, e.Timestamp, e.Stamp = c.name, at, event.Stamp{Standing: event.StandingModel, Route: event.RouteProvider}
	return e, ingest.RedactContent(&e)
}
