// Package featuretest gives a feature's tests the things that features rest on, with
// no store around them: a real log, the real sandbox, the real writers and the way to
// read. Nothing runs in the background, and no plugin is compiled until it is asked.
//
// Only tests import it. It may import the packages recall, agent, graph and trust, and what they do.
package featuretest

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/trust"
	"github.com/memrt/memrt/runtime/internal/vectors"
	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/sdk/abi"
)

// Base is what most features are given some of.
type Base struct {
	Driver
	// Storage and PluginMemoryBytes may be changed for the next [Base.Restart].
	Storage           storage.Config
	PluginMemoryBytes uint64

	Log        *storage.Log
	Background *background.Group
	Engine     *projection.Engine
	Access     *access.Service
	Setup      *setup.Service
	Eraser     *eraser.Service
	Ingest     *ingest.Service
	Trust      *trust.Service
	Graph      *graph.Service
	Agent      *agent.Service
	// Reads has no spool and no sources until a test gives it some.
	Reads *reads.Service
	// These are nil until [Base.JoinRecall].
	Vectors  *vectors.Service
	Recaller *recall.Service

	joins []func(*Base)
	close func() error
}

// New returns a base on a log in memory, or else where a config says. It ends with
// the test. Each join adds a feature to it, now and after every restart.
func New(t testing.TB, config storage.Config, joins ...func(*Base)) *Base {
	t.Helper()
	config.InMemory, config.CacheDir = config.Dir == "", plugintest.CacheDir()
	b := &Base{Storage: config.WithDefaults(), PluginMemoryBytes: 2 << 30, joins: joins}
	b.Driver = Driver{T: t, Calls: b}
	b.open()
	return b
}

// Close leaves the base's files as a store that has closed would.
func (b *Base) Close() {
	b.T.Helper()
	Check(b.T, b.close())
}

// Restart closes the base, and opens it again on the same files.
func (b *Base) Restart() {
	b.T.Helper()
	b.Close()
	b.open()
}

func (b *Base) open() {
	b.T.Helper()
	b.openEngine()
	b.Eraser = &eraser.Service{Log: b.Log, Engine: b.Engine, Background: b.Background, Erased: func(string) {}}
	b.Ingest = &ingest.Service{Log: b.Log, Setup: b.Setup, Eraser: b.Eraser, Grown: func(string) {}}
	b.Reads = &reads.Service{Log: b.Log, Engine: b.Engine, Setup: b.Setup, Eraser: b.Eraser, Spool: nothing{}, Sources: noSources{}, Wait: 5 * time.Minute}
	b.Reads.ExpiredBefore = func(context.Context, string, uint64, []string) (time.Time, error) { return time.Time{}, nil }
	b.Eraser.Purged = b.Reads.DropIndexes
	b.Trust = &trust.Service{Log: b.Log, Ingest: b.Ingest, Reads: b.Reads}
	b.Graph = &graph.Service{Log: b.Log, Ingest: b.Ingest, Reads: b.Reads}
	b.Agent = agent.New(agent.Config{Log: b.Log, Ingest: b.Ingest, Background: b.Background})
	b.Ingest.Check, b.Ingest.Appended = b.Trust.CheckClaims, b.Agent.FollowEndedSteps
	Check(b.T, b.Setup.Load(b.T.Context()))
	for _, join := range b.joins {
		join(b)
	}
}

func (b *Base) openEngine() {
	b.T.Helper()
	config := b.Storage
	b.Log = Must(storage.Open(b.T.Context(), config))(b.T)
	box := sandbox.NewEngine(filepath.Join(config.CacheDir, storage.CompiledDir), setup.BuiltinHashes()...)
	b.Background = background.New(config.Logger, true)
	b.Background.Duties = alone{b.Log}
	b.Engine = projection.New(projection.Config{
		Log: b.Log, Sandbox: box, FS: config.Files, Dir: filepath.Join(config.Dir, storage.ProjectionsDir), Logger: config.Logger,
		MemoryBytes: func(string) uint64 { return b.PluginMemoryBytes }, ResidentBytes: 1 << 30, IdleAfter: time.Hour,
		Texts: func(tenant string) bind.Texts { return b.Setup.For(tenant).Texts },
	})
	b.Access = access.New(access.Config{Log: b.Log, Logger: config.Logger, PluginLimitChanged: func(tenant string) { b.Setup.Reload(tenant) }})
	b.Setup = setup.New(setup.Config{Log: b.Log, Engine: b.Engine, Access: b.Access, Background: b.Background})
	b.close = sync.OnceValue(func() error {
		b.Background.Stop()
		b.Engine.Close()
		b.Background.Wait()
		return errors.Join(box.Close(), b.Log.Close())
	})
	b.T.Cleanup(b.Close)
}

// JoinRecall adds recall, which searches by meaning too unless the embedder is nil.
func (b *Base) JoinRecall(embedder provider.Embedder) {
	b.Vectors = vectors.New(vectors.Config{
		Log: b.Log, Reads: b.Reads, Eraser: b.Eraser, Background: b.Background, Embedder: embedder, Embedded: func(string) {},
	})
	b.Vectors.Start()
	b.Recaller = &recall.Service{Log: b.Log, Setup: b.Setup, Reads: b.Reads, Vectors: b.Vectors, Background: b.Background}
}

// Append is [ingest.Service.Append].
func (b *Base) Append(ctx context.Context, tenant string, events ...event.Event) (ingest.Appended, error) {
	return b.Ingest.Append(ctx, tenant, events...)
}

// Capture is [agent.Service.Capture].
func (b *Base) Capture(ctx context.Context, request agent.CaptureRequest) (agent.Captured, error) {
	return b.Agent.Capture(ctx, request)
}

// Events is [reads.Service.Events].
func (b *Base) Events(ctx context.Context, request reads.EventsRequest) (reads.EventsPage, error) {
	return b.Reads.Events(ctx, request)
}

// Query is [reads.Service.Query].
func (b *Base) Query(ctx context.Context, request reads.QueryRequest) (reads.Answer, error) {
	return b.Reads.Query(ctx, request)
}

// Recall is [recall.Service.Recall].
func (b *Base) Recall(ctx context.Context, request recall.RecallRequest) (recall.Recalled, error) {
	return b.Recaller.Recall(ctx, request)
}

type alone struct{ log.Log }

func (alone) Owns(string) bool { return true }
func (alone) HasPeers() bool   { return false }

type nothing struct{}

func (nothing) Await(context.Context, string, time.Time) {}
func (nothing) Caveat(string) string                     { return "" }

type noSources struct{}

func (noSources) Caveat(context.Context, string, ...abi.Read) string { return "" }
