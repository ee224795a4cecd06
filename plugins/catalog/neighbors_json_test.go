package main

import (
	"encoding/json"
	"testing"
)

func TestNeighborsWriteThemselvesAsEncodingJSONWould(t *testing.T) {
	n := neighborsResult{[]int64{-5, -5, 1 << 50}, []uint32{12, 12, 12}, []uint32{0, 1, 0}, []uint32{}, [][]uint64{{}, {1 << 63, 2}}, [][]uint64{}}
	want, err := json.Marshal(n)
	if got := n.AppendJSON([]byte("x")); err != nil || string(got) != "x"+string(want) {
		t.Errorf("got %s, want %s (%v)", got, want, err)
	}
}
