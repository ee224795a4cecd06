// Package runtime embeds memrt in a Go program: [Open] a data directory, then
// append events, query projections and recall.
//
// Every operation is written once, here. The HTTP server, the client and the
// command line are adapters over it. It may import runtime/internal,
// runtime/event, runtime/provider and sdk/abi.
package runtime

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/segment"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/room"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Store is an open data directory. It is safe for concurrent use.
type Store struct {
	options  Options
	lock     *flock.Flock
	disk     *room.Disk
	files    vfs.FS
	log      log.Log
	sandbox  *sandbox.Engine
	engine   *projection.Engine
	follower *projection.Follower
	// embedder is nil unless the options have one.
	embedder *embedding.Worker

	// admin is held by whatever changes the setup or loads a module.
	admin chan struct{}
	setup atomic.Pointer[setup]

	// closing ends when Close begins, and background counts what runs under it.
	closing    context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
	close      func() error

	erasure erasureState
	access  accessState
	cluster clusterState
	sources sourcesState
	capture captureState
	spool   spoolState

	tasks                tasks
	appended, duplicates atomic.Uint64
}

// Open opens a store, and creates it if there is none. It fails at once with
// [ErrOwned] if the directory is open elsewhere; package client reaches the
// process that has it.
func Open(ctx context.Context, options Options) (_ *Store, err error) {
	if (options.Dir == "") != options.InMemory {
		return nil, fail(ErrInvalid, "open a store: set either Options.Dir or Options.InMemory")
	}
	s := &Store{options: withDefaults(options), admin: make(chan struct{}, 1)}
	s.closing, s.stop = context.WithCancel(context.Background())
	s.close = sync.OnceValue(s.shutDown)
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	if s.files, err = s.openLog(ctx); err != nil {
		return nil, err
	}
	if s.sandbox, err = sandbox.NewEngine(filepath.Join(s.options.CacheDir, compiledDir), builtinHashes()...); err != nil {
		return nil, err
	}
	s.engine = projection.New(projection.Config{
		Log: s.log, Sandbox: s.sandbox, FS: s.disk.ForCaches(), Dir: filepath.Join(s.options.Dir, projectionsDir),
		MemoryBytes: s.pluginMemoryBytes, ResidentBytes: s.options.ResidentBytes,
		IdleAfter: s.options.IdleAfter, Logger: s.options.Logger,
	})
	if err := s.loadSetup(ctx); err != nil {
		return nil, err
	}
	if s.options.Embedder != nil {
		s.embedder = embedding.New(enriched{s}, s.options.Embedder, s.options.Logger)
		s.background.Go(func() { s.embedder.Run(s.closing) })
	}
	if !s.options.Lazy {
		s.follower = s.engine.Follow(s.pluginsFor)
		s.background.Go(s.warmUp)
	}
	for _, start := range []func(context.Context) error{s.resumeErasures, s.startRetention, s.startCluster, s.startCapture, s.startSpool, s.startSources} {
		if err := start(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func withDefaults(o Options) Options {
	o.Dir = cmp.Or(o.Dir, "/memory")
	o.CacheDir = cmp.Or(o.CacheDir, filepath.Join(xdg.CacheHome, "memrt"))
	o.Wait = cmp.Or(o.Wait, 30*time.Second)
	o.PluginMemoryBytes = cmp.Or(o.PluginMemoryBytes, 2<<30)
	o.ResidentBytes = cmp.Or(o.ResidentBytes, 512<<20)
	o.IdleAfter = cmp.Or(o.IdleAfter, 10*time.Minute)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o
}

// openLog takes the directory and opens its log. It returns the file system
// that holds them.
func (s *Store) openLog(ctx context.Context) (_ vfs.FS, err error) {
	files, dir := cmp.Or(s.options.files, vfs.OS()), s.options.Dir
	if s.options.InMemory {
		files = cmp.Or[vfs.FS](s.options.files, vfs.NewMem())
	} else if s.lock, err = lockDir(dir); err != nil {
		return nil, err
	}
	s.disk = diskOf(files, s.options)
	s.disk.Relieve()
	files = s.disk.ForData()
	if s.options.Kafka != nil {
		opened, err := s.openKafka(ctx, files)
		if err == nil {
			s.log = opened
		}
		return files, err
	}
	if notice, err := vfs.ReadFile(files, filepath.Join(dir, logDir)); err == nil && len(notice) > 0 {
		return nil, fail(ErrInvalid, "%s: %s Start `memrt serve --log` on it, or name a daemon with --server", dir, bytes.TrimSpace(notice))
	}
	opened, err := segment.Open(filepath.Join(dir, logDir), segment.Options{
		FS: files, SyncInterval: s.options.SyncInterval, SegmentBytes: s.options.segmentBytes, Logger: s.options.Logger,
	})
	if err != nil {
		return nil, err
	}
	s.log = opened
	return files, nil
}

// warmUp fills the compile cache, so that the first query does not wait for that.
func (s *Store) warmUp() {
	for _, p := range s.setup.Load().sorted() {
		s.engine.Compile(p.Plugin)
	}
	if s.embedder != nil {
		s.resumeEmbedding()
	}
}

// Close checkpoints the projections, makes the log durable and lets go of the
// directory. Calls under way end with [ErrClosed].
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	s.stop()
	if s.engine != nil {
		s.engine.Close()
	}
	s.background.Wait()
	s.admin <- struct{}{}
	var errs []error
	if s.sandbox != nil {
		errs = append(errs, s.sandbox.Close())
	}
	if s.log != nil {
		errs = append(errs, s.log.Close())
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Unlock())
	}
	return errors.Join(errs...)
}

// administer waits for its turn to change the setup.
func (s *Store) administer(ctx context.Context) (done func(), err error) {
	select {
	case s.admin <- struct{}{}:
		return func() { <-s.admin }, nil
	case <-s.closing.Done():
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// tenantName resolves a caller's tenant. The result is never the system tenant.
func tenantName(name string) (string, error) {
	if err := event.CheckName("the tenant", name); err != nil {
		// Not the *event.Error itself, which would lay the blame on an event.
		return "", fail(errors.Unwrap(err), "%s", err.Error())
	}
	return cmp.Or(name, event.DefaultTenant), nil
}

// point resolves which state of a tenant a request is about.
func (s *Store) point(ctx context.Context, tenant string, asOf AsOf, wait time.Duration) (at projection.Point, err error) {
	at.Exact, at.Deadline = !asOf.IsZero(), time.Now().Add(cmp.Or(wait, s.options.Wait))
	if at.Tenant, err = tenantName(tenant); err != nil {
		return at, err
	}
	if s.awaitSpool(ctx, at.Deadline); asOf.byTime {
		at.Offset, err = s.timeline(at.Tenant).AsOf(ctx, asOf.time)
	} else if at.Offset, err = s.log.Head(ctx, at.Tenant); asOf.byOffset {
		at.Offset = min(at.Offset, asOf.offset)
	}
	if err != nil {
		return at, err
	}
	return at, s.settle(ctx, at.Tenant)
}
