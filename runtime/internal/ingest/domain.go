package ingest

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/plainjson"
)

// placeDomain copies a node's domain from the top of its payload, where AllSource also
// takes it, into its properties, where every reader looks. One that is there already stands.
// It reports whether it changed the event.
func placeDomain(e *event.Event) bool {
	if e.Type != event.TypeNodeCreated && e.Type != event.TypeNodeUpdated {
		return false
	}
	domain, given := bind.Member(e.Payload, "domain"), bind.Member(e.Payload, "properties")
	if len(domain) == 0 || domain[0] != '"' || bind.Member(given, "domain") != nil {
		return false
	}
	var payload, properties map[string]json.RawMessage
	if given == nil {
		given = []byte("{}")
	}
	if json.Unmarshal(e.Payload, &payload) != nil || json.Unmarshal(given, &properties) != nil || properties == nil {
		return false // The schema says what is wrong with it.
	}
	properties["domain"] = domain
	payload["properties"] = plainjson.Of(properties)
	e.Payload = plainjson.Of(payload)
	return true
}

// matchUnplacedDomains makes a node a plain repeat, if the log has it with its domain only at the top.
func (s *Service) matchUnplacedDomains(ctx context.Context, tenant string, batch []event.Event) error {
	for i := range batch {
		e := &batch[i]
		if e.Type != event.TypeNodeCreated && e.Type != event.TypeNodeUpdated || bind.Member(e.Payload, "domain") == nil {
			continue
		}
		stored, err := s.Log.ByID(ctx, tenant, e.ID)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		placed := stored
		changed := placeDomain(&placed)
		if changed && e.Repeats(&placed) {
			e.Payload = stored.Payload
		}
	}
	return nil
}
