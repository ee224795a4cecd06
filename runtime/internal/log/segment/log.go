// Package segment is the local log: checksummed frames in a directory of
// segment files, with indexes that are only a cache. docs/internals/storage.md specifies
// the files.
//
// It may import internal/log, internal/vfs, runtime/event and sdk/abi.
package segment

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	defaultSegmentBytes = 32 << 20
	// maxSegmentBytes leaves room for one more commit group in a 32-bit position.
	maxSegmentBytes = 1 << 30
)

var (
	// ErrNewerFormat means that a later version of memrt wrote the log.
	ErrNewerFormat = errors.New("newer format")
	// ErrWritesRefused means that the disk failed in a way that leaves its state
	// unknown. Reads go on. Opening the log again recovers it.
	ErrWritesRefused = errors.New("the log refuses writes")

	errClosed = fmt.Errorf("the log is %w", log.ErrClosed)
)

// Options configures [Open]. The zero value is the default.
type Options struct {
	// FS is the real file system if nil.
	FS vfs.FS
	// SyncInterval is how long an acknowledged event may wait for its sync to
	// start. Zero syncs before every acknowledgement.
	SyncInterval time.Duration
	// SegmentBytes is the size at which a segment is full: 32 MiB if zero.
	SegmentBytes int64
	// Now stamps events. It is time.Now if nil.
	Now func() time.Time
	// Logger hears of recoveries and of indexes that were rebuilt or not saved.
	Logger *slog.Logger
}

// Log is a [log.Log] in one directory.
type Log struct {
	dir      string
	options  Options
	identity identity
	closed   atomic.Bool
	queue    queue

	// purgeMu keeps segments from being swapped. It is taken before writeMu.
	purgeMu sync.Mutex

	// writeMu is held over all writing, and is taken before mu.
	writeMu sync.Mutex
	writer  writer

	// mu is never held over I/O. What it guards, but for waits, changes only
	// under writeMu as well, so the writer reads it freely.
	mu       sync.RWMutex
	segments []*segment
	index    index
	waits    map[string]*wait
}

var _ log.Log = (*Log)(nil)

// ID implements [log.Log].
func (l *Log) ID() string { return hex.EncodeToString(l.identity.id[:]) }

// ready returns the reason, if any, not to begin an operation.
func (l *Log) ready(ctx context.Context) error {
	if l.closed.Load() {
		return errClosed
	}
	return ctx.Err()
}

// Tenants implements [log.Log].
func (l *Log) Tenants(ctx context.Context) ([]string, error) {
	if err := l.ready(ctx); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(l.AllTenants(), func(name string) bool { return name == log.SystemTenant }), nil
}

// Close implements [log.Log]. A second call does nothing.
func (l *Log) Close() error {
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	if l.closed.Swap(true) {
		return nil
	}
	l.mu.Lock()
	for tenant := range l.waits {
		l.wake(tenant)
	}
	l.mu.Unlock()
	defer l.release()
	if l.writer.failure != nil || l.writer.file == nil {
		return l.writer.failure
	}
	if err := l.seal(); err != nil {
		return fmt.Errorf("close the log: %w", err)
	}
	return nil
}

// release closes the files. Durability comes from syncs, so an error here says
// nothing about the data.
func (l *Log) release() {
	l.writer.release()
	for _, s := range l.segments {
		_ = s.file.Close()
	}
}
