package log

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
)

// Decode reads the payload of one of the runtime's own events. It fails with
// [UnknownFormat] unless the payload's member "format" is one of those given.
func Decode(e *event.Event, into any, formats ...int) error {
	format, err := strconv.Atoi(string(bind.Member(e.Payload, "format")))
	if err != nil || !slices.Contains(formats, format) || json.Unmarshal(e.Payload, into) != nil {
		return UnknownFormat(e)
	}
	return nil
}

// UnknownFormat returns the error for an event that a later memrt has written.
func UnknownFormat(e *event.Event) error {
	return fmt.Errorf("the log's %s at offset %d is in a format that this memrt does not know: upgrade memrt", e.Type, e.Offset)
}
