package main

import (
	"testing"

	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/sdktest"
)

func TestEachCustomerHasATotal(t *testing.T) {
	p := sdktest.New(t, sdk.Exported())
	for id, orders := range map[string][]order{"customer:1": {{250, "tea"}, {100, "jam"}}, "customer:2": {{7, "salt"}}} {
		for _, o := range orders {
			p.Apply(map[string]any{"event_type": "order.placed", "entity_id": id, "payload": o})
		}
	}
	var got order
	p.Query("total", customer{ID: "customer:1"}, &got)
	if got != (order{350, "jam"}) {
		t.Errorf("customer:1 has %+v, want 350 cents and the last note", got)
	}
}
