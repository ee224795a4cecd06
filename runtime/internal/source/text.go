package source

import (
	"bytes"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
)

// ownTextMember is the member of the metadata that keeps a payload's own text, where the setting text takes its place.
const ownTextMember = "record_text"

// addText puts the setting text in payload.text, which recall searches. What the
// record lacks is left out, and a record that lacks it all has no text.
func (m *Mapping) addText(e *event.Event, in *scope) *Refusal {
	t := m.templates["text"]
	if t == nil {
		return nil
	}
	var text strings.Builder
	_, found := t.constant()
	for _, s := range t {
		piece, cause := s.read(in)
		if cause != "" && cause != absent {
			return refuse("the setting text reads %s, which %s", s.text, cause)
		}
		text.WriteString(piece)
		found = found || s.root != "" && piece != ""
	}
	if !found {
		return nil
	}
	quoted := quote(nil, strings.TrimSpace(text.String()))
	if own := bind.Member(e.Payload, "text"); !isUnset(own) && !bytes.Equal(own, quoted) {
		e.Metadata = withMember(e.Metadata, ownTextMember, own)
	}
	e.Payload = withMember(e.Payload, "text", quoted)
	return nil
}
