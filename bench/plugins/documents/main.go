// Command documents is the benchmarks' plugin that makes a large row of each small event.
package main

import (
	"github.com/memrt/memrt/bench/internal/noise"
	"github.com/memrt/memrt/sdk"
)

type made struct {
	Seed  uint64 `json:"seed"`
	Bytes int    `json:"bytes"`
}

type document struct {
	Text string `json:"text"`
}

type name struct {
	ID string `json:"id"`
}

func init() {
	p := sdk.New("documents", "1.0.0", sdk.PerEntity())
	documents := sdk.NewTable[document](p, "documents")
	sdk.On(p, "document.made", func(e sdk.Event, m made) error {
		documents.Put(e.EntityID, document{Text: noise.Text(m.Seed, m.Bytes)})
		return nil
	})
	sdk.Query(p, "document", func(n name) (document, error) {
		found, _ := documents.Get(n.ID)
		return found, nil
	}, sdk.Example(name{ID: "document:1"}))
	sdk.Export(p)
}

func main() {}
