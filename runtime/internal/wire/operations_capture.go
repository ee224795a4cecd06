package wire

import (
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/delivery"
)

// The operations of an agent's host.
var (
	Capture = declare((*agent.Service).Capture, Route{
		ID: "capture", Pattern: "POST /api/v1/observations", Summary: "Record what happened in an agent's session",
		Needs: NeedWrite, Scoped: true, Idempotent: true,
	}, func(r *agent.CaptureRequest) Layout {
		return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: batchLimit, Lossy: true, Time: TimeMember{"time", 3}}}
	})
	Deliver = declare((*delivery.Service).Deliver, Route{
		ID: "deliver", Pattern: "POST /api/v1/deliver", Summary: "Write what an agent's session should be told now",
		Needs: NeedRead, Scoped: true, NoRestart: true,
	}, func(r *delivery.DeliverRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Limit: eventLimit}}
	})
	PreviewStart = declare((*delivery.Service).PreviewStart, Route{
		ID: "preview-start", Pattern: "GET /api/v1/start", Summary: "Show what a project's next session would be told, and record nothing",
		Needs: NeedRead, Scoped: true, Console: true,
	}, func(r *delivery.PreviewRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{
			{"project", &r.Project, "The project that the session is in."},
			{"max_tokens", &r.MaxTokens, "The budget of the text: 1,500 by default, as for a hook."},
			{"time_zone", &r.TimeZone, "The zone of the days in the text: an IANA name, or an offset such as +05:30. UTC by default."},
			asOf(&r.AsOf),
		}}
	})
)
