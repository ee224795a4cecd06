package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
)

// HookStatus is the state of the spool, and what has gone wrong in hooks.
type HookStatus struct{}

type spoolState struct{}

// startSpool admits what hooks have left in the spool.
func (s *Store) startSpool(context.Context) error { return nil }

// admitSpool admits whatever is in the spool now.
func (s *Store) admitSpool(context.Context) error { return nil }

// forgetSpooled removes the spooled observations of a tenant that would become
// an event that matches.
func (s *Store) forgetSpooled(context.Context, string, func(*event.Event) bool) error { return nil }

// hookStatus returns nil if no hook has anything to report.
func (s *Store) hookStatus(context.Context, string) (*HookStatus, error) { return nil, nil }
