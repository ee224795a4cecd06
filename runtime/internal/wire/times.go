package wire

import (
	"bytes"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// TimeMember is the members of a body that hold a time: those of one name, inside so many objects and lists.
type TimeMember struct {
	Name  string
	Depth int
}

// respell writes those times as encoding/json reads them, which is fewer ways than memrt does.
// It leaves a malformed body for decoding to refuse.
func (m TimeMember) respell(body []byte) ([]byte, error) {
	var out []byte
	decoder, copied := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), 0
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return slices.Concat(out, body[copied:]), nil //nolint:nilerr // It is the end, or for decoding to refuse.
		}
		kind, tokens := decoder.StackIndex(decoder.StackDepth())
		if isName := kind == '{' && tokens%2 == 1; !isName || decoder.StackDepth() != m.Depth {
			continue
		}
		isTime := token.String() == m.Name
		value, err := decoder.ReadValue()
		if err != nil || !isTime || value.Kind() == 'n' {
			continue
		}
		t, err := instant.Parse(rules.Text(value))
		if err != nil {
			return nil, fault.Invalid("%s is %.80s; give a time with a zone, such as 2024-05-08T13:56:00Z", m.Name, value)
		}
		end := int(decoder.InputOffset())
		out, copied = t.AppendFormat(append(out, body[copied:end-len(value)]...), `"`+time.RFC3339Nano+`"`), end
	}
}
