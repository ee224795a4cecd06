package bind

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/memrt/memrt/sdk/abi"
)

// Stamp is what the runtime vouches for in an event.
type Stamp struct {
	// Standing is empty for an agent's own report.
	Standing string `json:"standing"`
	Source   string `json:"source,omitempty"`
	Writer   string `json:"writer,omitempty"`
	Route    string `json:"route,omitempty"`
}

var plainStamp = []byte(`{"standing":"agent"}`)

// object returns the stamp as a plugin reads it, which is always with a standing.
func (s Stamp) object() []byte {
	if s == (Stamp{}) {
		return plainStamp
	}
	s.Standing = cmp.Or(s.Standing, "agent")
	object, _ := json.Marshal(s) // It has only strings.
	return object
}

// checkStamp holds a declaration to the stamp's members. The host writes them, so
// a mistake is known at once, with no need for events to show it.
func checkStamp(declared *shape) error {
	for _, p := range declared.properties {
		switch {
		case !slices.Contains([]string{"standing", "source", "writer", "route"}, p.name):
			return fmt.Errorf("the stamp has standing, source, writer and route, but no %.80q", p.name)
		case p.shape.kind != abi.String && p.shape.kind != abi.JSON:
			return fmt.Errorf("the stamp's %s is a string, not %s", p.name, p.shape.expected())
		case p.name != "standing" && slices.Contains(declared.schema.Required, p.name):
			return fmt.Errorf("many stamps have no %s: make it optional", p.name)
		}
	}
	return nil
}
