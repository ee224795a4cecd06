// Command shop reads another team's events: customers under a prefix, orders with an optional
// field, and parts, which have no recall text and which its own arm finds.
package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/memrt/memrt/sdk"
)

// variant is set by the linker. "tables" and "segments" read only customers.
var variant = "plain"

type customer struct {
	Tier string `json:"tier"`
}

type order struct {
	Cents  int64  `json:"cents"`
	Coupon string `json:"coupon_code,omitempty"`
}

type part struct {
	SKU string `json:"sku"`
}

type totals struct {
	Customers int   `json:"customers"`
	Cents     int64 `json:"cents"`
}

type search struct {
	Query string `json:"query"`
	Limit int    `json:"limit"`
	Allow sdk.Allow
}

func init() {
	if variant == "tables" {
		sdk.Export(withTables())
		return
	}
	var sum totals
	p := sdk.New("shop", variant)
	sdk.On(p, "customer.*", func(sdk.Event, customer) error { sum.Customers++; return nil })
	sdk.Query(p, "totals", func(struct{}) (totals, error) { return sum, nil })
	if variant == "segments" {
		sdk.Segments(p, func() []byte { return []byte(strconv.Itoa(sum.Customers)) }, func(segment []byte) error {
			count, err := strconv.Atoi(string(segment))
			sum.Customers += count
			return err
		})
	} else {
		sdk.On(p, "order.placed", func(_ sdk.Event, o order) error { sum.Cents += o.Cents; return nil })
		sdk.On(p, "order.refunded", func(_ sdk.Event, o struct {
			Cents int64 `json:"cents"`
		}) error {
			sum.Cents -= o.Cents
			return nil
		})
		findParts(p)
	}
	sdk.Export(p)
}

func withTables() *sdk.Plugin {
	p := sdk.New("shop", variant, sdk.PerEntity())
	seen := sdk.NewTable[totals](p, "seen")
	sdk.On(p, "customer.*", func(e sdk.Event, _ customer) error {
		row, _ := seen.Get(e.EntityID)
		seen.Put(e.EntityID, totals{Customers: row.Customers + 1})
		return nil
	})
	sdk.Query(p, "totals", func(struct{ Allow sdk.Allow }) (sum totals, _ error) {
		for _, row := range seen.Prefix("") {
			sum.Customers += row.Customers
		}
		return sum, nil
	})
	return p
}

func findParts(p *sdk.Plugin) {
	offsets := map[string][]uint64{}
	sdk.On(p, "part.listed", func(e sdk.Event, listed part) error {
		offsets[listed.SKU] = append(offsets[listed.SKU], e.Offset)
		return nil
	})
	sdk.Query(p, "parts", func(s search) (sdk.Hits, error) {
		found := sdk.Hits{Hits: []sdk.Hit{}}
		for _, offset := range slices.Backward(offsets[strings.ToUpper(s.Query)]) {
			if s.Allow.Contains(offset) && len(found.Hits) < s.Limit {
				found.Hits = append(found.Hits, sdk.Hit{Offset: offset, Score: 1})
			}
		}
		return found, nil
	}, sdk.Arm(), sdk.Example(search{Query: "x9", Limit: 5}))
}

func main() {}
