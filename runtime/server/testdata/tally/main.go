// Tally sums sales, and halts at a refund. Its answer holds its version, so that
// two builds differ.
package main

import (
	"errors"
	"fmt"

	"github.com/memrt/memrt/sdk"
)

// variant is the plugin's version, which the linker sets.
var variant = "1.0.0"

type sale struct {
	Cents int64 `json:"cents"`
}

type total struct {
	Cents   int64  `json:"cents"`
	Version string `json:"version"`
}

func init() {
	sum := total{Version: variant}
	p := sdk.New("tally", variant, sdk.HaltOnFault())
	sdk.On(p, "sale", func(_ sdk.Event, s sale) error {
		if s.Cents < 0 {
			fmt.Println("a refund of", -s.Cents)
			return errors.New("refunds are not sales")
		}
		sum.Cents += s.Cents
		return nil
	})
	sdk.Query(p, "total", func(struct{}) (total, error) { return sum, nil })
	sdk.Export(p)
}

func main() {}
