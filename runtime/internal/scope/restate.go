package scope

import (
	"context"
	"encoding/json"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/plainjson"
)

// Restate writes another event's scope into the keys that e's metadata leaves
// out, so that e stays where it is if the other is forgotten.
func (v *View) Restate(ctx context.Context, e, from *event.Event) error {
	for key := range rules.Keys {
		if States(e, key) {
			continue
		}
		value := bind.Member(from.Metadata, key.String())
		if !States(from, key) && from.Offset != 0 {
			name, err := v.Of(ctx, from, key)
			if err != nil {
				return err
			}
			value, _ = json.Marshal(name) // It is a string.
		}
		state(e, key, value)
	}
	return nil
}

// Repeat writes what a stored event states into the keys that its retry leaves out.
func Repeat(retry, stored *event.Event) {
	for key := range rules.Keys {
		if !States(retry, key) {
			state(retry, key, bind.Member(stored.Metadata, key.String()))
		}
	}
}

// state sets a member of metadata that is compact. A new one leaves the others as they were written.
func state(e *event.Event, key rules.Key, value []byte) {
	if rules.Name(value) == "" {
		return
	}
	if bind.Member(e.Metadata, key.String()) != nil {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(e.Metadata, &members) // It has a member, so it is an object.
		members[key.String()] = value
		e.Metadata = plainjson.Of(members)
		return
	}
	metadata := []byte("{")
	if len(e.Metadata) > len("{}") && e.Metadata[0] == '{' {
		metadata = append(append(metadata, e.Metadata[1:len(e.Metadata)-1]...), ',')
	}
	metadata = append(metadata, `"`+key.String()+`":`...)
	e.Metadata = append(append(metadata, value...), '}')
}
