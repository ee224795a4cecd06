// Command slow works for a while on each "test.chore" event, and then rejects it.
package main

import (
	"fmt"

	"github.com/memrt/memrt/sdk"
)

type question struct {
	Note string `json:"note,omitempty"`
}

func init() {
	p := sdk.New("slow", "1.0.0")
	sdk.On(p, "test.chore", func(e sdk.Event, _ struct{}) error {
		state := e.Offset
		for range 10_000_000 {
			state = state*6364136223846793005 + 1
		}
		return fmt.Errorf("the chore came to %d", state)
	})
	sdk.Query(p, "echo", func(q question) (question, error) { return q, nil })
	sdk.Export(p)
}

func main() {}
