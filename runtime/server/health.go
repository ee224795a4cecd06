package server

import (
	"context"
	"os"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// process is a server as a [wire.Process].
type process struct{ *Server }

func (s process) Health(ctx context.Context) (wire.Owner, error) {
	if !runtime.TokenOf(ctx).AllTenants || ctx.Value(strangerKey{}) != nil {
		return wire.Owner{Status: "ok"}, nil
	}
	return wire.Owner{Status: "ok", PID: os.Getpid(), Address: s.address}, nil
}

// Ready reads the log, as any call would have to. An unfinished erasure leaves the
// daemon ready, or a load balancer would take it from every other tenant too.
func (s process) Ready(ctx context.Context) (wire.Readiness, error) {
	if err := s.store.Ready(); err != nil {
		if ctx.Value(strangerKey{}) != nil {
			err = fault.Unavailable("the daemon is not ready; ask with a token to see why")
		}
		return wire.Readiness{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	if _, err := s.store.Limits(ctx, ""); err != nil {
		return wire.Readiness{}, fault.Unavailable("the log cannot be read")
	}
	if len(s.store.UnfinishedErasures()) > 0 {
		return wire.Readiness{Status: "partial", Reason: "an unfinished erasure holds up a tenant: `memrt status` says which, and how to go on"}, nil
	}
	return wire.Readiness{Status: "ok"}, nil
}

func (s process) HandOver(context.Context) (wire.None, error) {
	if s.config.HandOver == nil {
		return wire.None{}, fault.Conflict("process %d keeps its data directory until it is stopped", os.Getpid())
	}
	s.config.HandOver()
	return wire.None{}, nil
}
