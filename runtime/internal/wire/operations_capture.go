package wire

import (
	"github.com/memrt/memrt/runtime"
)

// The operations of an agent's host.
var (
	Capture = declare((*runtime.Store).Capture, Route{
		ID: "capture", Pattern: "POST /api/v1/observations", Summary: "Record what happened in an agent's session",
		Needs: NeedWrite, Scoped: true, Idempotent: true,
	}, func(r *runtime.CaptureRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: batchLimit, Lossy: true}}
	})
	Deliver = declare((*runtime.Store).Deliver, Route{
		ID: "deliver", Pattern: "POST /api/v1/deliver", Summary: "Write what an agent's session should be told now",
		Needs: NeedRead, Scoped: true, NoRestart: true,
	}, func(r *runtime.DeliverRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: eventLimit}}
	})
)
