// Package reads is what every read of a tenant is made from: the point in the log that
// it is about, its events, a plugin's answer with all that the answer lacks, and the
// set of events that the caller may be answered with.
//
// It may import the engine, and the packages access, setup, eraser, storage, metadata, textless and captured.
package reads

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/metadata"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/textless"
	"github.com/memrt/memrt/sdk/abi"
)

// Spool holds observations that were acknowledged and are not in the log yet.
type Spool interface {
	// Await admits a tenant's, as far as it can by a deadline.
	Await(ctx context.Context, tenant string, deadline time.Time)
	// Caveat says why some of a tenant's are left, or is empty.
	Caveat(tenant string) string
}

// Sources are the topics that feed the log.
type Sources interface {
	// Caveat says which of a tenant's are behind, or is empty. Given what a plugin
	// reads, it leaves out the dead letters that cannot matter to it.
	Caveat(ctx context.Context, tenant string, reads ...abi.Read) string
}

// Service reads the log and asks the plugins.
type Service struct {
	Log     *storage.Log
	Engine  *projection.Engine
	Setup   *setup.Service
	Eraser  *eraser.Service
	Spool   Spool
	Sources Sources
	// Wait is how long a read waits for projections, unless it says.
	Wait time.Duration
	// Metadata answers filters.
	Metadata metadata.Index
	// Textless knows the events that only a plugin's own arm finds.
	Textless textless.Index
	// ExpiredBefore returns the time before which retention has erased events of some types, or zero.
	ExpiredBefore func(ctx context.Context, tenant string, through uint64, patterns []string) (time.Time, error)

	// longerWait replaces Wait unless it is zero.
	longerWait atomic.Int64
}

// DropIndexes must follow each erasure in a tenant.
func (s *Service) DropIndexes(tenant string) {
	s.Metadata.Drop(tenant)
	s.Textless.Drop(tenant)
}

// Deadline is that of a read which begins now.
func (s *Service) Deadline() time.Time { return s.DeadlineAfter(0) }

// DeadlineAfter is Deadline, unless the read has a wait of its own.
func (s *Service) DeadlineAfter(wait time.Duration) time.Time {
	return time.Now().Add(cmp.Or(wait, time.Duration(s.longerWait.Load()), s.Wait))
}

// WaitLonger replaces Wait for the reads that begin before done is called.
func (s *Service) WaitLonger(wait time.Duration) (done func()) {
	s.longerWait.Store(int64(wait))
	return func() { s.longerWait.Store(0) }
}

type skipSpoolKey struct{}

// WithoutSpool returns a context whose reads do not wait for the spool, for a call that has done so once.
func WithoutSpool(ctx context.Context) context.Context {
	return context.WithValue(ctx, skipSpoolKey{}, true)
}

func (s *Service) awaitSpool(ctx context.Context, tenant string, deadline time.Time) {
	if ctx.Value(skipSpoolKey{}) == nil {
		s.Spool.Await(ctx, tenant, deadline)
	}
}
