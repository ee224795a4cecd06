package sandbox

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// randomAccesses loads and stores through two i32 and six i64 locals, which
// point near the end of memory and change on the way.
func randomAccesses(r *rand.Rand) sections {
	const locals = 8
	point := func(local int) string {
		constant := fmt.Sprintf("41 %02x ff 03", 0xe0+r.IntN(16))
		if local >= 2 {
			constant += "ad"
		}
		return constant + "21" + leb(local)
	}
	address := func() string {
		if local := r.IntN(locals); local >= 2 {
			return "20" + leb(local) + "a7"
		}
		return "20" + leb(r.IntN(2))
	}
	access := func(ops ...int) string { return leb(ops[r.IntN(len(ops))]) + "00" + leb(r.IntN(12)) }
	body := ""
	for local := range locals {
		body += point(local)
	}
	for step := range 40 {
		value := address() + access(0x29, 0x30, 0x31, 0x32, 0x33, 0x34, 0x35) + "42" + leb(step) + "7c"
		between := []string{"", "", "", point(r.IntN(locals)), "41 00 04 40 20 01 29 00 7f 1a 0b"}[r.IntN(5)]
		body += address() + between + value + access(0x37, 0x3c, 0x3d, 0x3e)
	}
	guest := guestSections("")
	return guest.with(code, guest[code][0], sized("02 01 7f 06 7e"+body+emptyReply+"0b"))
}

func TestSharedBoundsChecksChangeNoOutcome(t *testing.T) {
	engine, trapped := newEngine(t, ""), 0
	const seeds = 100
	for seed := range uint64(seeds) {
		wasm := randomAccesses(rand.New(rand.NewPCG(seed, 0))).wasm()
		got, ok := runRewritten(t, engine, wasm, nil)
		want := runOriginal(t, wasm, nil)
		if !ok || got.trapped != want.trapped || string(got.memory) != string(want.memory) {
			t.Fatalf("seed %d: ran %v and trapped %v, where the original trapped %v, or its memory differs", seed, ok, got.trapped, want.trapped)
		}
		if want.trapped {
			trapped++
		}
	}
	if trapped < seeds/10 || trapped > seeds*9/10 {
		t.Errorf("%d of %d guests trapped, which tests only one side of the bound", trapped, seeds)
	}
}
