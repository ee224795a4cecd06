package wire

import (
	"cmp"
	"reflect"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// Prepare readies a request to be sent. It refuses what JSON would alter or cannot
// carry, in the words that the store would use, since the store would never know.
// A read stores nothing, so its text may be altered.
func (r *Route) Prepare(layout Layout) error {
	if layout.Events != nil {
		events := append([]event.Event{}, *layout.Events...) // The caller's stay as they are.
		for i := range events {
			if err := events[i].Normalize(); err != nil {
				return fault.AtIndex(err, i)
			}
		}
		*layout.Events = events
	}
	body := layout.Body
	if body == nil || body.Lossy || r.Reads() {
		return nil
	}
	switch text := invalidText(reflect.ValueOf(body.Value)); {
	case text == "":
		return nil
	case body.Name != "":
		return fault.Invalid("%s is not valid UTF-8", body.Name)
	default:
		return fault.Invalid("%.80q is not valid UTF-8", text)
	}
}

// invalidText returns the first string in a value that is not UTF-8, or "".
func invalidText(v reflect.Value) (text string) {
	switch v.Kind() {
	case reflect.String:
		if !utf8.ValidString(v.String()) {
			return v.String()
		}
	case reflect.Pointer, reflect.Interface:
		return invalidText(v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				text = cmp.Or(text, invalidText(value))
			}
		}
	case reflect.Slice, reflect.Map:
		// Bytes go as they are, and events have been normalised.
		if v.Type().Elem().Kind() == reflect.Uint8 || v.Type() == reflect.TypeFor[EventList]() {
			return ""
		}
		for key, value := range v.Seq2() {
			text = cmp.Or(text, invalidText(key), invalidText(value))
		}
	}
	return text
}
