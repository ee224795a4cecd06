package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// Tried is a runtime.CheckAppendRequest whose events are read strictly.
type Tried struct {
	Tenant  string    `json:"-"`
	Events  EventList `json:"events"`
	Earlier int       `json:"earlier,omitempty" doc:"How many of the first events are only there for corrections to name."`
}

// CheckAppend is the dry run of [Append].
var CheckAppend = Route[Tried, runtime.Appended]{
	ID: "check-batch", Method: http.MethodPost, Path: "/api/v1/events/check",
	Summary: "Check a batch, and store nothing", Needs: NeedWrite, Appends: true,
	Layout: func(r *Tried) Layout { return Layout{Tenant: &r.Tenant, Body: &Body{Value: r, Limit: batchLimit}} },
}
