package wire

import "context"

// Process is the server's own part in the operations.
type Process interface {
	Health(ctx context.Context) (Owner, error)
	Ready(ctx context.Context) (Readiness, error)
	HandOver(ctx context.Context) (None, error)
}

// Owner is the process that answers for a store.
type Owner struct {
	Status  string `json:"status" enum:"ok"`
	PID     int    `json:"pid,omitempty" doc:"This and the address are told only to the owner, and to an admin of the whole store."`
	Address string `json:"address,omitempty" doc:"Where a daemon listens. Absent for a command that has the store for a while."`
}

// Readiness is the answer of a daemon that may be sent requests.
type Readiness struct {
	Status string `json:"status" enum:"ok,partial" doc:"It is partial while an unfinished erasure holds up a tenant. The others are served."`
	Reason string `json:"reason,omitempty"`
}

// Healthy is AllSource's answer for a server that may be sent requests.
type Healthy struct {
	Status  string `json:"status" enum:"healthy"`
	Service string `json:"service" enum:"memrt"`
}

func healthy(p Process, ctx context.Context) (Healthy, error) { //nolint:revive // As a method expression.
	_, err := p.Ready(ctx)
	return Healthy{"healthy", "memrt"}, err
}

// The operations that concern the process rather than its store.
var (
	Health = declareBare(Process.Health, Route{
		ID: "health", Pattern: "GET /healthz", Summary: "Say that the server is up",
		Needs: NeedNothing,
	})
	_ = declareBare(healthy, Route{
		ID: "allsource-health", Pattern: "GET /health", Summary: "Say that the log can be read, as AllSource's SDKs ask",
		Needs: NeedNothing,
	})
	Ready = declareBare(Process.Ready, Route{
		ID: "ready", Pattern: "GET /readyz", Summary: "Say that the log can be read",
		Needs: NeedNothing,
	})
	HandOver = declareBare(Process.HandOver, Route{
		ID: "hand-over", Pattern: "POST /api/v1/hand-over", Summary: "Ask a command to give the data directory up to a daemon",
		Needs: NeedStoreAdmin,
	})
)
