package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// The routes of an agent's host.
var (
	Capture = Route[runtime.CaptureRequest, runtime.Captured]{
		ID: "capture", Method: http.MethodPost, Path: "/api/v1/observations",
		Summary: "Record what happened in an agent's session", Needs: NeedWrite, Scoped: true,
		Layout: func(r *runtime.CaptureRequest) Layout {
			return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: batchLimit}}
		},
	}
	Deliver = Route[runtime.DeliverRequest, runtime.Delivery]{
		ID: "deliver", Method: http.MethodPost, Path: "/api/v1/deliver",
		Summary: "Write what an agent's session should be told now", Needs: NeedRead, Scoped: true, Once: true,
		Layout: func(r *runtime.DeliverRequest) Layout {
			return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: eventLimit}}
		},
	}
)
