// Package access knows who a call is made for and what they may do: callers, tokens,
// their rights, and each tenant's limits. It keeps them as events of the system tenant.
//
// It may import the log and the packages fault, scope and vfs.
package access

import (
	"context"
	"log/slog"

	"github.com/memrt/memrt/runtime/internal/log"
)

// Config is what the service is given.
type Config struct {
	Log    log.Log
	Logger *slog.Logger
	// NotesRevocations keeps each revocation outside the store too, for a restore.
	NotesRevocations bool
	// PluginLimitChanged is told of a tenant whose plugins have a new limit.
	PluginLimitChanged func(tenant string)
}

// Service has the tokens and limits in force. It does not wait for the turn to
// change the setup, so that no install can hold up a revocation.
type Service struct {
	Config
	state state
}

// New returns a service that knows of no token until [Service.Refresh].
func New(config Config) *Service {
	s := &Service{Config: config, state: state{tokens: map[string]*issued{}, writers: map[string]*issued{}, limits: map[string]*limited{}}}
	s.state.open, s.state.lock = context.WithCancelCause(context.Background())
	return s
}
