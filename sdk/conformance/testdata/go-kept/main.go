// The conformance plugins that keep their state in tables or, as a variant, in
// segments. Their twins are in ../rust/examples.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/memrt/memrt/sdk"
)

var variant string

type row struct {
	Flag     bool                 `json:"flag"`
	Signed   int64                `json:"signed"`
	Unsigned uint64               `json:"unsigned"`
	Single   float32              `json:"single"`
	Text     string               `json:"Text"`
	Blob     []byte               `json:"blob"`
	At       time.Time            `json:"at"`
	Level    string               `json:"level" enum:"low,very_high"`
	Raw      json.RawMessage      `json:"raw"`
	Groups   map[string][]*string `json:"groups"`
	Either   sdk.Optional[string] `json:"either,omitzero"`
}

type word struct {
	Word string `json:"word"`
}

type scan struct {
	Prefix     *string `json:"prefix"`
	From       string  `json:"from,omitempty"`
	To         string  `json:"to,omitempty"`
	Descending bool    `json:"descending,omitempty"`
}

var errRefused = errors.New("that word is refused")

func tables() *sdk.Plugin {
	p := sdk.New("tables", "1.0.0", sdk.PerEntity())
	counts, rows := sdk.NewTable[uint32](p, "counts"), sdk.NewTable[row](p, "rows")
	sdk.On(p, "word", func(_ sdk.Event, w word) error {
		count, _ := counts.Get(w.Word)
		counts.Put(w.Word, count+1)
		switch w.Word {
		case "reject":
			return errRefused
		case "panic":
			panic("the word is too much")
		}
		return nil
	})
	sdk.On(p, "unsaid", func(_ sdk.Event, w word) error { counts.Delete(w.Word); return nil })
	sdk.On(p, "row", func(e sdk.Event, r row) error { rows.Put(e.ID, r); return nil })
	sdk.Query(p, "count", func(w word) (uint32, error) { count, _ := counts.Get(w.Word); return count, nil })
	sdk.Query(p, "write", func(w word) (bool, error) { counts.Put(w.Word, 1); return true, nil })
	sdk.Query(p, "rows", func(struct{}) (all []row, _ error) {
		for _, r := range rows.All() {
			all = append(all, r)
		}
		return all, nil
	})
	sdk.Query(p, "scan", func(s scan) (string, error) {
		var found []string
		for key, count := range s.of(counts) {
			found = append(found, fmt.Sprintf("%s=%d", key, count))
		}
		return strings.Join(found, " "), nil
	})
	return p
}

func (s scan) of(counts *sdk.Table[uint32]) iter.Seq2[string, uint32] {
	switch {
	case s.Prefix != nil && s.Descending:
		return counts.PrefixDescending(*s.Prefix)
	case s.Prefix != nil:
		return counts.Prefix(*s.Prefix)
	case s.Descending:
		return counts.RangeDescending(s.From, s.To)
	default:
		return counts.Range(s.From, s.To)
	}
}

func segments() *sdk.Plugin {
	var offsets []byte
	p := sdk.New("segments", "1.0.0")
	sdk.On(p, "word", func(e sdk.Event, _ word) error { offsets = append(offsets, byte(e.Offset)); return nil })
	sdk.Segments(p, func() []byte { return offsets }, func(segment []byte) error {
		if string(segment) == "reject" {
			return errRefused
		}
		offsets = append(offsets, segment...)
		return nil
	})
	sdk.Query(p, "count", func(struct{}) (int, error) { return len(offsets), nil })
	sdk.Query(p, "offsets", func(q struct{ AsOf sdk.AsOf }) ([]uint64, error) {
		found := []uint64{}
		for _, offset := range offsets {
			if uint64(offset) <= q.AsOf.Offset() {
				found = append(found, uint64(offset))
			}
		}
		return found, nil
	})
	return p
}

func init() {
	if variant == "segments" {
		sdk.Export(segments())
	} else {
		sdk.Export(tables())
	}
}

func main() {}
