package changes

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/projection"
)

// A cursor's text is its format's version, and then its JSON in base64.
const cursorFormat = "1."

// Cursor is a place in a table's stream. Nothing is stored for it, so it holds on any daemon.
type Cursor struct {
	Table string `json:"table"`
	// History is that of the rows up to Offset.
	projection.History
	Offset uint64 `json:"offset"`
	// Listing means that the rows as of Offset are still to come, from the key From on.
	Listing bool   `json:"listing,omitempty"`
	From    []byte `json:"from,omitempty"`
}

// IsZero reports whether the cursor is before the start of any stream.
func (c *Cursor) IsZero() bool { return c.Table == "" }

func (c *Cursor) text() string {
	if c.IsZero() {
		return ""
	}
	return cursorFormat + base64.RawURLEncoding.EncodeToString(plainjson.Of(c))
}

func parseCursor(text string) (c Cursor, _ error) {
	if text == "" {
		return c, nil
	}
	encoded, known := strings.CutPrefix(text, cursorFormat)
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	if !known || err != nil || json.Unmarshal(data, &c) != nil || c.IsZero() {
		return c, fault.Invalid("the cursor %.40q does not come from a page of changes: give the last page's, or none to begin with the table's rows", text)
	}
	return c, nil
}

const becauseErased = "events have been forgotten since"

// check fails unless the cursor is of a table that has a history.
func (c *Cursor) check(table string, history projection.History) error {
	switch {
	case c.Table != table:
		return fault.Invalid("the cursor is of the table %.80q, not %s", c.Table, table)
	case c.Plugin != history.Plugin:
		return expired("the plugin has been upgraded, rolled back or rebuilt since")
	case c.Receipt < history.Receipt:
		return expired(becauseErased)
	case c.History != history:
		return expired("it is of another tenant or log, or the plugin has been given other events since")
	}
	return nil
}

func expired(cause string) error {
	return fault.New(fault.ErrExpired, "the cursor no longer holds, because %s: drop your copy of the table, and begin again with no cursor", cause)
}
