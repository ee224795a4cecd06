// Package plainjson encodes JSON with its text left as it is, for events and
// arguments that the runtime makes itself, and reads JSON of a known layout.
//
// It imports nothing of memrt's.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Of encodes a value of the runtime's own, in which any raw JSON has been checked.
func Of(value any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Such a value always encodes.
	return bytes.TrimSpace(data.Bytes())
}
