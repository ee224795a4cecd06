// Command tickets is the plugin that the command line's scripts install. It
// counts tickets by team, and halts at one that has no team.
package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/memrt/memrt/sdk"
)

// variant is the version, which the linker sets. Version 2 ignores case, and takes a ticket with no team.
var variant = "1.0.0"

type opened struct {
	Team string `json:"team"`
}

func init() {
	counts := map[string]int{}
	p := sdk.New("tickets", variant, sdk.HaltOnFault())
	sdk.On(p, "ticket.opened", func(e sdk.Event, ticket opened) error {
		fmt.Println("saw", e.ID)
		if variant != "1.0.0" {
			ticket.Team = strings.ToLower(ticket.Team)
		} else if ticket.Team == "" {
			return errors.New("no team")
		}
		counts[ticket.Team]++
		return nil
	})
	sdk.Query(p, "counts", func(struct{}) (map[string]int, error) { return counts, nil })
	sdk.Export(p)
}

func main() {}
