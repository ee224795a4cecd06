// Command domains counts nodes by domain, with or without drift from the writer.
package main

import "github.com/memrt/memrt/sdk"

// variant is set by the linker.
var variant = "right"

type drifted struct {
	Domain string `json:"domain"`
	NodeID string `json:"node_id"`
}

type driftedOptional struct {
	Domain string `json:"domain,omitempty"`
	NodeID string `json:"node_id,omitempty"`
}

type right struct {
	ID         string `json:"id"`
	Properties struct {
		Domain string `json:"domain,omitempty"`
	} `json:"properties"`
}

func init() {
	const created = "prime.node.created"
	counts := map[string]int{}
	count := func(domain string) error {
		counts[domain]++
		return nil
	}
	p := sdk.New("domains", variant)
	switch variant {
	case "drifted":
		sdk.On(p, created, func(_ sdk.Event, n drifted) error { return count(n.Domain) })
	case "optional":
		sdk.On(p, created, func(_ sdk.Event, n driftedOptional) error { return count(n.Domain) })
	case "prefix":
		sdk.On(p, "prime.node.*", func(_ sdk.Event, n drifted) error { return count(n.Domain) })
	case "misspelt":
		sdk.On(p, "prime.nodes.created", func(_ sdk.Event, n right) error { return count(n.Properties.Domain) })
	default:
		sdk.On(p, created, func(_ sdk.Event, n right) error { return count(n.Properties.Domain) })
	}
	sdk.Query(p, "counts", func(struct{}) (map[string]int, error) { return counts, nil })
	sdk.Export(p)
}

func main() {}
