// The totals plugin sums each till's sales. It also hashes their amounts in turn,
// so that its answer changes if a sale is missed, repeated or out of order.
package main

import "github.com/memrt/memrt/sdk"

type sale struct {
	Cents int64 `json:"cents"`
}

type total struct {
	Sales int64  `json:"sales"`
	Cents int64  `json:"cents"`
	Hash  uint32 `json:"hash"`
}

func init() {
	tills := map[string]total{}
	p := sdk.New("totals", "1.0.0")
	sdk.On(p, "sale.made", func(e sdk.Event, s sale) error {
		t := tills[e.EntityID]
		tills[e.EntityID] = total{t.Sales + 1, t.Cents + s.Cents, t.Hash*31 + uint32(s.Cents)}
		return nil
	})
	sdk.Query(p, "tills", func(struct{}) (map[string]total, error) { return tills, nil })
	sdk.Export(p)
}

func main() {}
