// The conformance plugin. Its twin is ../rust/src/lib.rs.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/sdk"
)

type scalars struct {
	Flag     bool            `json:"flag"`
	Small    int8            `json:"small"`
	Byte     uint8           `json:"byte"`
	Signed   int64           `json:"signed"`
	Unsigned uint64          `json:"unsigned"`
	Single   float32         `json:"single"`
	Double   float64         `json:"double"`
	Text     string          `json:"text" doc:"Any text."`
	Blob     []byte          `json:"blob"`
	At       time.Time       `json:"at"`
	Level    string          `json:"level" enum:"low,very_high"`
	Raw      json.RawMessage `json:"raw"`
}

type nested struct {
	Accented string               `json:"é"`
	Points   []point              `json:"points"`
	Pair     [2]int32             `json:"pair"`
	Groups   map[string][]*string `json:"groups"`
	Upper    string               `json:"Z"`
}

type point struct {
	Y int32 `json:"y"`
	X int32 `json:"x"`
}

type presence struct {
	Defaulted string               `json:"defaulted,omitempty"`
	Nullable  *string              `json:"nullable"`
	Either    sdk.Optional[string] `json:"either" rare:"few writers send it"`
}

type parts struct {
	Body  *string `memrt:"text"`
	Owner struct {
		Team string `json:"team" fallback:"legacy.team"`
	} `json:"owner"`
	Origin struct {
		Source string `json:"source,omitempty" fallback:"from"`
	} `memrt:"metadata"`
	Stamp sdk.Stamp `memrt:"stamp"`
}

type word struct {
	Word string `json:"word"`
}

type offsets struct {
	Offsets []uint64 `json:"offsets"`
	Allow   sdk.Allow
}

type search struct {
	Query string `json:"query"`
	Limit uint16 `json:"limit"`
	Allow sdk.Allow
}

type envelope struct {
	ID         string    `json:"id"`
	Type       string    `json:"type"`
	Entity     string    `json:"entity"`
	Offset     uint64    `json:"offset"`
	Timestamp  time.Time `json:"timestamp"`
	RecordedAt time.Time `json:"recorded_at"`
}

var (
	allScalars  = []scalars{}
	allNested   = []nested{}
	envelopes   = []envelope{}
	notes       = []string{}
	noteOffsets []uint64
)

var errRefused = errors.New("that word is refused")

func note(e sdk.Event, text string) error {
	notes, noteOffsets = append(notes, text), append(noteOffsets, e.Offset)
	return nil
}

func orNone(text *string) string {
	if text == nil {
		return "none"
	}
	return *text
}

func onEnvelope(e sdk.Event, _ struct{}) error {
	envelopes = append(envelopes, envelope{e.ID, e.Type, e.EntityID, e.Offset, e.Timestamp, e.RecordedAt})
	return nil
}

func onPresence(e sdk.Event, p presence) error {
	either := p.Either.Value
	if !p.Either.Present {
		either = "absent"
	} else if p.Either.Null {
		either = "null"
	}
	return note(e, p.Defaulted+"|"+orNone(p.Nullable)+"|"+either)
}

func onWord(e sdk.Event, w word) error {
	if w.Word == "reject" {
		return errRefused
	}
	fmt.Println("folding", w.Word)
	err := note(e, w.Word)
	if w.Word == "panic" {
		panic(fmt.Sprintf("the word at %d is too much", e.Offset))
	}
	return err
}

func declareReads(p *sdk.Plugin) {
	sdk.On(p, "word", onWord)
	sdk.On(p, "scalars", func(_ sdk.Event, s scalars) error { allScalars = append(allScalars, s); return nil })
	sdk.On(p, "nested", func(_ sdk.Event, n nested) error { allNested = append(allNested, n); return nil })
	sdk.On(p, "presence", onPresence)
	sdk.On(p, "parts", func(e sdk.Event, p parts) error {
		return note(e, p.Origin.Source+"|"+p.Owner.Team+"|"+orNone(p.Body)+"|"+p.Stamp.Standing+p.Stamp.Source+p.Stamp.Writer+p.Stamp.Route)
	})
	sdk.On(p, "raw", func(e sdk.Event, payload json.RawMessage) error { return note(e, string(payload)) },
		sdk.Rare("it is only for debugging"))
	sdk.On(p, "*", onEnvelope)
	sdk.On(p, "wild.*", func(e sdk.Event, _ struct{}) error { return note(e, "wild.*") })
	sdk.On(p, "wild.deep.exact", func(e sdk.Event, _ struct{}) error { return note(e, "wild.deep.exact") })
	sdk.On(p, "wild.deep.*", func(e sdk.Event, w word) error { return note(e, "wild.deep.* "+w.Word) })
}

func declareQueries(p *sdk.Plugin) {
	sdk.Query(p, "notes", func(struct{}) ([]string, error) { return notes, nil }, sdk.Doc("What was noted, in order."))
	sdk.Query(p, "scalars", func(struct{}) ([]scalars, error) { return allScalars, nil })
	sdk.Query(p, "nested", func(struct{}) ([]nested, error) { return allNested, nil })
	sdk.Query(p, "envelopes", func(struct{}) ([]envelope, error) { return envelopes, nil })
	sdk.Query(p, "echo", func(w word) (string, error) {
		switch w.Word {
		case "reject":
			return "", errRefused
		case "panic":
			panic("the question is too much")
		}
		return w.Word, nil
	}, sdk.Example(word{"one"}), sdk.Example(word{"two"}))
	sdk.Query(p, "allowed", func(q offsets) ([]uint64, error) {
		return slices.DeleteFunc(q.Offsets, func(offset uint64) bool { return !q.Allow.Contains(offset) }), nil
	})
	sdk.Query(p, "search", func(q search) (sdk.Hits, error) {
		hits := []sdk.Hit{}
		for i, text := range notes {
			if text == q.Query && q.Allow.Contains(noteOffsets[i]) && len(hits) < int(q.Limit) {
				hits = append(hits, sdk.Hit{Offset: noteOffsets[i], Score: 0.5})
			}
		}
		return sdk.Hits{Hits: hits}, nil
	}, sdk.Arm())
}

func init() {
	p := sdk.New("conformance", "1.0.0", sdk.Doc("Reports what it was given."), sdk.HaltOnFault())
	declareReads(p)
	declareQueries(p)
	sdk.Export(p)
}

func main() {}
