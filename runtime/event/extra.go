package event

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/internal/plainjson"
)

// ExtraFields is the member of an event's metadata in which [Parse] keeps the
// fields that the envelope has no place for.
const ExtraFields = "extra_fields"

// ExportMark is the member by which the first and last lines of an export say so.
const ExportMark = "memrt_export"

// keep adds fields to the metadata's [ExtraFields].
func (e *Event) keep(fields map[string]json.RawMessage) error {
	if len(fields) == 0 {
		return nil
	}
	metadata := map[string]json.RawMessage{}
	if e.Metadata != nil && json.Unmarshal(e.Metadata, &metadata) != nil {
		return invalid("metadata", "must be a JSON object")
	}
	var earlier map[string]json.RawMessage
	if given := metadata[ExtraFields]; given != nil && json.Unmarshal(given, &earlier) != nil {
		return invalid("metadata."+ExtraFields, "must be a JSON object, since the event's unknown fields are kept there")
	}
	for name, value := range earlier {
		if again := fields[name]; again != nil && !samejson.Equal(value, again) {
			return invalid(name, "is also in metadata.%s, where it would be kept, with another value: remove one", ExtraFields)
		}
		fields[name] = value
	}
	metadata[ExtraFields] = plainjson.Of(fields)
	e.Metadata = plainjson.Of(metadata)
	return nil
}

// isFileMark reports whether a member is one that memrt adds to a line of an
// export or of a recording. It describes the file, and is no part of the event.
func isFileMark(name string, value jsontext.Value) bool {
	if name != "recording" {
		return name == ExportMark
	}
	var mark struct {
		Version int    `json:"version"`
		Digest  string `json:"digest"`
	}
	return json.Unmarshal(value, &mark) == nil && mark.Version > 0 && mark.Digest != ""
}
