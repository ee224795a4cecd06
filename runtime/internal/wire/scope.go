package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/fault"
)

// scopeNames are the fields and parameters that keep a request to some of a
// tenant's memories. An empty one is most often a variable that was never set,
// and must not quietly stand for them all.
var scopeNames = []string{"project", "projects", "agent", "session_id", "session", "entity_id", "node_type", "expected_plan", TenantParam}

// RefuseEmpty is the answer to a request in which one of those is empty.
func RefuseEmpty(name string) error {
	return fault.Invalid("%s is empty: give a name, or leave it out", name)
}

// checkScope looks at a body that has been decoded, and at the requests within it.
func checkScope(body []byte) error {
	var items []json.RawMessage
	var members map[string]json.RawMessage
	if json.Unmarshal(body, &members) != nil {
		_ = json.Unmarshal(body, &items) // What is neither has no scope.
	}
	for _, item := range items {
		if err := checkScope(item); err != nil {
			return err
		}
	}
	for name, value := range members {
		name = strings.ToLower(name) // As in decoding.
		if name == "recall" || name == "questions" || name == "add_node" {
			if err := checkScope(value); err != nil {
				return err
			}
		} else if slices.Contains(scopeNames, name) && isEmpty(value) {
			return RefuseEmpty(name)
		}
	}
	return nil
}

func isEmpty(value json.RawMessage) bool {
	return string(value) == `""` || value[0] == '[' && strings.TrimSpace(string(value[1:])) == "]"
}
