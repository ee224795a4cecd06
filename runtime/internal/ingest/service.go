// Package ingest is the one way by which a writer's events reach the log. It checks
// them, removes their secrets where that is called for, stamps them with what their
// writer may claim, and appends them.
//
// It may import the packages access, setup, eraser and captured, and what they do.
package ingest

import (
	"context"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/setup"
)

// Service admits and stores events.
type Service struct {
	Log    log.Log
	Setup  *setup.Service
	Eraser *eraser.Service
	// RedactAll removes the secrets from raw appends too.
	RedactAll bool
	// Check has the last word on a batch that is otherwise admitted.
	Check func(ctx context.Context, tenant string, batch []event.Event) error
	// Grown is told of a tenant whose log has new events, and Appended of the batch,
	// if they came by [Service.Append].
	Grown    func(tenant string)
	Appended func(tenant string, batch []event.Event)

	appended, duplicates atomic.Uint64
}

// Counts returns how many events have been stored, and how many were there already.
func (s *Service) Counts() (appended, duplicates uint64) {
	return s.appended.Load(), s.duplicates.Load()
}
