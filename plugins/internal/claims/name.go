package claims

import (
	"bytes"
	"encoding/json"

	"github.com/memrt/memrt/plugins/internal/packed"
)

// Name returns the number of a metadata value, such as a project. Absence, null
// and "" are 0, and any JSON but a string stands for its own text.
func Name(names *packed.Names, value json.RawMessage) uint32 {
	var text string
	switch {
	case len(value) == 0, string(value) == "null", string(value) == `""`:
		return 0
	case value[0] == '"' && bytes.IndexByte(value, '\\') < 0:
		return names.Add(packed.View(value[1 : len(value)-1]))
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		return names.Add(text)
	default:
		return names.Add(packed.View(value))
	}
}
