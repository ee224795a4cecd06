// Command stock keeps a row for each key that "test.put" events name.
package main

import (
	"errors"
	"strings"

	"github.com/memrt/memrt/sdk"
)

// variant is set by the linker. "entities" keeps rows for each entity. "fussy" has no
// keys that end in 0, and halts at the text "poison".
var variant = "entities"

type put struct {
	Key string `json:"key"`
	// An empty Text deletes the row. Pad makes it so many bytes longer.
	Text string `json:"text"`
	Pad  int    `json:"pad,omitempty"`
}

type row struct {
	Puts int    `json:"puts"`
	Text string `json:"text"`
	By   string `json:"by"`
}

func init() {
	option := sdk.PerEntity()
	if variant == "fussy" {
		option = sdk.HaltOnFault()
	}
	p := sdk.New("stock", variant, option)
	raw, rows := sdk.NewTable[bool](p, "raw"), sdk.NewTable[row](p, "rows")
	sdk.On(p, "test.put", func(_ sdk.Event, e put) error {
		was, _ := rows.Get(e.Key)
		raw.Put("\xff"+e.Key, true)
		switch {
		case variant == "fussy" && e.Text == "poison":
			return errors.New("poisoned")
		case variant == "fussy" && strings.HasSuffix(e.Key, "0"):
		case e.Text == "":
			rows.Delete(e.Key)
		default:
			rows.Put(e.Key, row{was.Puts + 1, e.Text + strings.Repeat(".", e.Pad), variant})
		}
		return nil
	})
	sdk.Export(p)
}

func main() {}
