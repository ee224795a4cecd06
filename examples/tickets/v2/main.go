// The tickets plugin knows each team's open tickets, and how many are urgent.
// It lets recall find a ticket by its title.
package main

import "github.com/memrt/memrt/sdk"

type opened struct {
	Owner struct {
		Team string `json:"team" fallback:"team"`
	} `json:"owner"`
	Priority string `json:"priority" enum:"low,high"`
	Title    string `json:"title"`
}

type question struct {
	Team string `json:"team"`
}

type backlog struct {
	Open   int `json:"open"`
	Urgent int `json:"urgent"`
}

func newPlugin() *sdk.Plugin {
	open := map[string]opened{} // by entity
	p := sdk.New("tickets", "2.0.0")

	sdk.On(p, "ticket.opened", func(e sdk.Event, ticket opened) error {
		open[e.EntityID] = ticket
		return nil
	}, sdk.Text("title"))
	sdk.On(p, "ticket.closed", func(e sdk.Event, _ struct{}) error {
		delete(open, e.EntityID)
		return nil
	})
	sdk.Query(p, "backlog", func(q question) (b backlog, _ error) {
		for _, ticket := range open {
			if ticket.Owner.Team != q.Team {
				continue
			}
			b.Open++
			if ticket.Priority == "high" {
				b.Urgent++
			}
		}
		return b, nil
	}, sdk.Example(question{Team: "billing"}))
	return p
}

func init() { sdk.Export(newPlugin()) }

func main() {}
