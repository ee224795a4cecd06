// Command desk gives tickets their recall text, and reads it back. Its variant is its
// name, the fields of the text and perhaps a role, as in "desk/title,body/keywords".
package main

import (
	"strings"

	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

// variant is set by the linker.
var variant string

type ticket struct {
	Title    string `json:"title"`
	Body     string `json:"body"`
	Password string `json:"password,omitempty"`
	Text     string `memrt:"text" json:",omitempty"`
}

type arguments struct {
	Query string `json:"query"`
	Limit int    `json:"limit"`
	Allow sdk.Allow
}

func init() {
	parts := strings.Split(variant, "/")
	var roles []sdk.Option
	for _, role := range parts[2:] {
		roles = append(roles, sdk.Role(abi.Role(role)))
	}
	var offsets []uint64
	var texts []string
	p := sdk.New(parts[0], "1", roles...)
	sdk.On(p, "ticket.opened", func(e sdk.Event, t ticket) error {
		offsets, texts = append(offsets, e.Offset), append(texts, t.Text)
		return nil
	}, sdk.Text(strings.FieldsFunc(parts[1], func(r rune) bool { return r == ',' })...))
	sdk.Query(p, "search", func(a arguments) (found sdk.Hits, _ error) {
		for i, text := range texts {
			if strings.Contains(text, a.Query) && a.Allow.Contains(offsets[i]) {
				found.Hits = append(found.Hits, sdk.Hit{Offset: offsets[i], Score: 1})
			}
		}
		return found, nil
	})
	sdk.Query(p, "similar", func(struct{ Allow sdk.Allow }) ([]string, error) { return texts, nil })
	sdk.Export(p)
}

func main() {}
