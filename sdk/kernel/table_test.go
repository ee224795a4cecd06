package kernel

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestExtendKeepsEveryRowAtItsPlace(t *testing.T) {
	const rowBytes = 10_000 // Eight to a page.
	r, table := rand.New(rand.NewPCG(1, 2)), NewTable(rowBytes)
	var want [][]byte
	for range 30 {
		first := len(want)
		for range r.IntN(30) {
			want = append(want, bytes.Repeat([]byte{byte(len(want))}, rowBytes))
		}
		table.Extend(slices.Concat(want[first:]...))
	}
	for i, row := range want {
		if !bytes.Equal(table.Prefix(uint32(i+1)).Row(uint32(i)), row) || int(table.Len()) != len(want) {
			t.Fatalf("row %d of %d is wrong", i, table.Len())
		}
	}
}
