// Package meter lets whoever makes a read learn how much memory it is taking,
// before it is taken. A read under a context with no meter is not counted.
//
// It imports nothing of memrt's.
package meter

import (
	"context"
	"sync/atomic"
)

type key struct{}

type meter struct {
	bytes  atomic.Int64
	report func(totalBytes int64)
}

// With returns a context whose reads are totalled. Each new total goes to report,
// which must not block, and which stops a read by ending its context.
func With(ctx context.Context, report func(totalBytes int64)) context.Context {
	return context.WithValue(ctx, key{}, &meter{report: report})
}

// Add counts bytes, and then returns ctx.Err().
func Add(ctx context.Context, bytes int64) error {
	if m, ok := ctx.Value(key{}).(*meter); ok && bytes > 0 {
		m.report(m.bytes.Add(bytes))
	}
	return ctx.Err()
}

// Reset says that nothing that was counted is still held, as before a long wait.
func Reset(ctx context.Context) {
	if m, ok := ctx.Value(key{}).(*meter); ok {
		m.bytes.Store(0)
		m.report(0)
	}
}
