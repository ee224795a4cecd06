package segment

import (
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func TestOneRewriteCarriesOutEveryTenantsRemovals(t *testing.T) {
	l, ctx := openTest(t, Options{FS: vfs.NewMem()}), t.Context()
	tenants := []string{"a", "b", "c"}
	for _, tenant := range tenants {
		keyEvent := log.NewKey()
		_, appendErr := l.Append(ctx, tenant, []event.Event{note("gone"), note("kept"), keyEvent})
		gone, readErr := l.ByID(ctx, tenant, "gone")
		key, keyErr := log.ReadKey(&keyEvent)
		receipt, err := log.Receipt{First: gone.Offset, Erased: log.Erasures{key.Erased(&gone)}}.Event("receipt", "memrt:erasure:1")
		check(t, appendErr, readErr, keyErr, err)
		_, err = l.Append(ctx, tenant, []event.Event{receipt})
		check(t, err)
	}
	rewrites := 0
	for _, tenant := range tenants {
		before := l.lastSegment()
		_, purgeErr := l.Purge(ctx, tenant)
		events, err := readAll(t, l, tenant, log.Filter{Types: []string{"*"}})
		check(t, purgeErr, err)
		if len(events) != 1 || events[0].ID != "kept" {
			t.Errorf("%s has %+v", tenant, events)
		}
		if l.lastSegment() != before {
			rewrites++
		}
	}
	if rewrites != 1 {
		t.Errorf("the segment was rewritten %d times", rewrites)
	}
	wantSound(t, l)
}
