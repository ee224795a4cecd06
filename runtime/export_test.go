package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/hosting"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Hosted has the calls that a server makes.
func (s *Store) Hosted() hosting.Store { return hosting.Of(s) }

// SetFiles has a store reach its directory through another file system.
func (o *Options) SetFiles(files vfs.FS) { o.files = files }

// SetSinkKeysAtOnce bounds the keys that one pass of a sink's comparison takes.
func (o *Options) SetSinkKeysAtOnce(keys int) { o.sinkKeysAtOnce = keys }

// OnFiles returns options for a store in memory, on a file system that a test can crash.
func OnFiles(o Options, files *vfs.Mem, segmentBytes int64) Options {
	o.InMemory, o.files, o.segmentBytes = true, files, segmentBytes
	return o
}

// AppendUnchecked stores an event as it is, with no scope filled in and no target looked up.
func (s *Store) AppendUnchecked(ctx context.Context, e event.Event) error {
	e.TenantID = event.DefaultTenant
	if err := e.Normalize(); err != nil {
		return err
	}
	_, err := s.ingest.Store(ctx, event.DefaultTenant, []event.Event{e})
	return err
}

// Admit checks an event as an append does, and returns the step that stores it.
func (s *Store) Admit(ctx context.Context, e event.Event) (store func() error, _ error) {
	batch, err := s.ingest.Admit(ctx, event.DefaultTenant, "", []event.Event{e})
	return func() error {
		_, err := s.ingest.Store(ctx, event.DefaultTenant, batch)
		return err
	}, err
}
