// Command keeper counts nodes by type in a table or, as a variant, in segments. It is
// honest until a test.fault event names a way to misbehave.
package main

import (
	"encoding/json"
	"errors"

	"github.com/memrt/memrt/sdk"
)

var variant string

type node struct {
	Type string `json:"node_type"`
}

type count struct {
	Nodes int    `json:"nodes"`
	Size  string `json:"size" enum:"small,large"`
}

func inTables() *sdk.Plugin {
	p := sdk.New("keeper", "1.0.0")
	settings, counts, unasked := sdk.NewTable[string](p, "settings"), sdk.NewTable[count](p, "counts"), sdk.NewTable[string](p, "unasked")
	var seen int
	var lastEntity string
	sdk.On(p, "test.fault", func(e sdk.Event, _ struct{}) error { settings.Put("fault", e.EntityID); return nil })
	sdk.On(p, "prime.node.created", func(e sdk.Event, n node) error {
		c, _ := counts.Get(n.Type)
		c.Nodes, c.Size, seen = c.Nodes+1, "small", seen+1
		switch fault, _ := settings.Get("fault"); fault {
		case "counts in a variable":
			c.Nodes = seen
		case "remembers the last entity":
			unasked.Put(e.EntityID, lastEntity)
		case "breaks a row":
			c.Size = "tiny"
		}
		counts.Put(n.Type, c)
		lastEntity = e.EntityID
		return nil
	})
	sdk.Query(p, "counts", func(struct{}) (map[string]int, error) {
		fault, _ := settings.Get("fault")
		all := map[string]int{fault: 0}
		for nodeType, c := range counts.All() {
			all[nodeType] = c.Nodes
		}
		switch fault {
		case "answers from a variable":
			all["all"] = seen
		case "writes in a query":
			settings.Put("asked", "yes")
		}
		return all, nil
	})
	return p
}

type seen struct {
	Type   string
	Offset uint64
	Fault  bool
}

func inSegments() *sdk.Plugin {
	p := sdk.New("keeper", "1.0.0")
	var all []seen
	is := func(fault string) bool { return len(all) > 0 && all[0].Fault && all[0].Type == fault }
	sdk.On(p, "test.fault", func(e sdk.Event, _ struct{}) error { all = append(all, seen{e.EntityID, e.Offset, true}); return nil })
	sdk.On(p, "prime.node.created", func(e sdk.Event, n node) error { all = append(all, seen{n.Type, e.Offset, false}); return nil })
	sdk.Segments(p, func() []byte { segment, _ := json.Marshal(all); return segment }, func(segment []byte) error {
		var loaded []seen
		err := json.Unmarshal(segment, &loaded)
		switch {
		case is("refuses a second segment"):
			return errors.New("one is enough")
		case is("replaces what it loaded"):
			all = all[:1]
		case is("loads no offsets"):
			for i := range loaded {
				loaded[i].Offset = 0
			}
		}
		all = append(all, loaded...)
		return err
	})
	sdk.Query(p, "counts", func(q struct{ AsOf sdk.AsOf }) (map[string]int, error) {
		counts := map[string]int{}
		for _, s := range all {
			if s.Offset <= q.AsOf.Offset() || is("ignores the past") {
				counts[s.Type]++
			}
		}
		return counts, nil
	})
	return p
}

func init() {
	if variant == "segments" {
		sdk.Export(inSegments())
	} else {
		sdk.Export(inTables())
	}
}

func main() {}
