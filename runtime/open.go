package runtime

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/allsource"
	"github.com/memrt/memrt/runtime/internal/archive"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/changes"
	"github.com/memrt/memrt/runtime/internal/cluster"
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/delivery"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/evaluate"
	"github.com/memrt/memrt/runtime/internal/extract"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/hosting"
	"github.com/memrt/memrt/runtime/internal/imports"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/memories"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/provenance"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/sinks"
	"github.com/memrt/memrt/runtime/internal/sources"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/status"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/trust"
	"github.com/memrt/memrt/runtime/internal/vectors"
	"github.com/memrt/memrt/runtime/internal/wire"
)

const (
	defaultWait = 30 * time.Second
	// waitWhileCompiling lets a busy machine compile the plugins for a first query. It ends before
	// the two minutes after which the Python and TypeScript clients give up, so that they get the reason.
	waitWhileCompiling = 110 * time.Second
)

// Open opens a store, and creates it if there is none. It fails at once with
// [ErrOwned] if the directory is open elsewhere; package client reaches the
// process that has it.
func Open(ctx context.Context, options Options) (_ *Store, err error) {
	if (options.Dir == "") != options.InMemory {
		return nil, fault.Invalid("open a store: set either Options.Dir or Options.InMemory")
	}
	options.PluginMemoryBytes = cmp.Or(options.PluginMemoryBytes, plugins.DefaultMemoryBytes)
	erasedElsewhere := eraser.NewNotices()
	s, err := openEngine(ctx, &options, erasedElsewhere.Add)
	if err != nil {
		return nil, err
	}
	var services wire.Services
	if err = joinWriters(ctx, s, &options); err == nil {
		services = joinReaders(s, &options)
		err = start(ctx, s, &options, erasedElsewhere)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.operations = func(ctx context.Context, _ wire.Endpoint, call wire.Call) (any, error) {
		return call.Run(ctx, services)
	}
	s.handle = hosting.NewHandle(hosting.Store{Services: services, Access: s.access, Cluster: s.cluster, Setup: s.setup})
	return s, nil
}

// openEngine returns a store that has its log and its projections, and can be closed.
func openEngine(ctx context.Context, o *Options, erased func(tenant string)) (*Store, error) {
	config := o.storage()
	config.Erased = erased
	l, err := storage.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	box := sandbox.NewEngine(filepath.Join(config.CacheDir, storage.CompiledDir), setup.BuiltinHashes()...)
	box.MemoryDir = o.Dir
	s := &Store{log: l, background: background.New(config.Logger, o.Lazy)}
	s.access = access.New(access.Config{
		Log: l, Logger: config.Logger, NotesRevocations: !o.InMemory,
		PluginLimitChanged: func(tenant string) { s.setup.Reload(tenant) },
	})
	s.engine = projection.New(projection.Config{
		Log: l, Sandbox: box, FS: l.Directory.Disk.ForCaches(), Dir: filepath.Join(config.Dir, storage.ProjectionsDir),
		TablesFS: l.Directory.Disk.Files, TableBytes: s.access.TableBytes,
		MemoryBytes:   func(tenant string) uint64 { return cmp.Or(s.access.PluginMemoryBytes(tenant), o.PluginMemoryBytes) },
		ResidentBytes: cmp.Or(o.ResidentBytes, 512<<20), IdleAfter: cmp.Or(o.IdleAfter, 10*time.Minute), Logger: config.Logger,
		Texts: func(tenant string) bind.Texts { return s.setup.For(tenant).Texts },
	})
	l.Directory.GiveUpTables.Store(new(s.engine.GiveUpTables))
	s.setup = setup.New(setup.Config{Log: l, Engine: s.engine, Access: s.access, Background: s.background})
	s.close = sync.OnceValue(func() error {
		s.background.Stop()
		s.engine.Close()
		s.background.Wait()
		s.setup.Close()
		return errors.Join(box.Close(), l.Close())
	})
	return s, nil
}

// joinWriters makes the features that change the log, and those that follow it.
// A feature is handed those below it, and a function for whatever it tells one above.
func joinWriters(ctx context.Context, s *Store, o *Options) (err error) {
	s.userNews = status.NewUserNews()
	fold, grown := func(string) {}, s.userNews.Grown
	if !o.Lazy {
		fold = s.engine.Follow(s.setup.PluginsFor).Notify
		grown = func(tenant string) {
			fold(tenant)
			s.userNews.Grown(tenant)
			s.vectors.Notify(tenant)
			s.extract.Notify(tenant)
		}
	}
	s.setup.TextChanged = grown
	s.eraser = &eraser.Service{Log: s.log, Engine: s.engine, Background: s.background, Erased: func(tenant string) {
		s.agent.ForgetFailures(tenant)
		s.vectors.ForgetFailures(tenant)
		grown(tenant)
	}}
	s.ingest = &ingest.Service{Log: s.log, Setup: s.setup, Eraser: s.eraser, RedactAll: o.Capture.RedactAppends, Grown: grown}
	s.agent = agent.New(agent.Config{Log: s.log, Ingest: s.ingest, Background: s.background, Summariser: o.Capture.Summariser})
	s.spooler = &spooler.Service{Directory: s.log.Directory, Log: s.log, Agent: s.agent, Eraser: s.eraser, Background: s.background}
	s.reads = &reads.Service{Log: s.log, Engine: s.engine, Setup: s.setup, Eraser: s.eraser, Spool: s.spooler, Wait: cmp.Or(o.Wait, defaultWait)}
	s.eraser.Purged = func(tenant string) {
		s.reads.DropIndexes(tenant)
		s.userNews.Purged(tenant)
	}
	s.trust = &trust.Service{Log: s.log, Ingest: s.ingest, Reads: s.reads}
	s.ingest.Check = s.trust.CheckClaims
	s.ingest.Appended = func(tenant string, batch []event.Event) {
		s.agent.FollowEndedSteps(tenant, batch)
		s.extract.FollowEndedMessages(tenant, batch)
	}
	s.vectors = vectors.New(vectors.Config{Log: s.log, Reads: s.reads, Eraser: s.eraser, Background: s.background, Embedder: o.Embedder, Embedded: fold})
	s.extract = extract.New(extract.Config{Log: s.log, Ingest: s.ingest, Background: s.background, Extractor: o.Extractor})
	gained := func(tenant string) {
		s.vectors.ResumeTenant(tenant)
		s.extract.Resume(tenant)
	}
	s.cluster, err = cluster.New(cluster.Config{
		Log: s.log, Engine: s.engine, Setup: s.setup, Background: s.background, Grown: grown, Gained: gained,
		Dropped: func(tenant string) {
			s.eraser.Purged(tenant)
			s.agent.ForgetFailures(tenant)
			s.vectors.ForgetFailures(tenant)
			s.extract.Notify(tenant)
		},
	}, o.Cluster)
	if err != nil {
		return err
	}
	s.sources, err = sources.New(ctx, sources.Config{Log: s.log, Ingest: s.ingest, Eraser: s.eraser, Background: s.background}, o.Sources)
	s.background.Duties, s.reads.Sources = s.cluster, s.sources
	if err != nil {
		return err
	}
	s.sinks, err = sinks.New(sinks.Config{
		Log: s.log, Setup: s.setup, Changes: &changes.Service{Reads: s.reads}, Background: s.background, KeysAtOnce: o.sinkKeysAtOnce,
		Rereads: s.sources.Rereads,
		Filling: func(ctx context.Context, tenant string) bool {
			return slices.ContainsFunc(s.sources.Status(ctx, tenant), func(source SourceStatus) bool { return source.Behind })
		},
	}, o.Sinks)
	return err
}

// joinReaders makes the features that nothing else depends on for its writes. It returns
// every feature that has operations.
func joinReaders(s *Store, o *Options) wire.Services {
	installer := &plugins.Service{
		Log: s.log, Engine: s.engine, Setup: s.setup, Reads: s.reads, Eraser: s.eraser, Background: s.background, MemoryBytes: o.PluginMemoryBytes,
	}
	recaller := &recall.Service{Log: s.log, Setup: s.setup, Reads: s.reads, Vectors: s.vectors, Background: s.background, Reranker: o.Reranker}
	nodes := &graph.Service{Log: s.log, Ingest: s.ingest, Reads: s.reads}
	curator := &curation.Service{Log: s.log, Ingest: s.ingest, Reads: s.reads}
	deliverer := &delivery.Service{Log: s.log, Ingest: s.ingest, Reads: s.reads, Curation: curator, Recall: recaller, Vectors: s.vectors}
	tracer := &provenance.Service{
		Log: s.log, Ingest: s.ingest, Reads: s.reads, Recall: recaller, Vectors: s.vectors,
		Plugins: installer, Agent: s.agent, Spool: s.spooler, Delivery: deliverer,
	}
	s.forget = &forget.Service{Log: s.log, Eraser: s.eraser, Ingest: s.ingest, Reads: s.reads, Agent: s.agent, Spool: s.spooler, Background: s.background}
	s.reads.ExpiredBefore = s.forget.ExpiredBefore
	archiver := &archive.Service{Log: s.log, Eraser: s.eraser, Ingest: s.ingest, Spool: s.spooler}
	s.status = &status.Service{
		Log: s.log, Engine: s.engine, Setup: s.setup, Plugins: installer, Eraser: s.eraser, Ingest: s.ingest, Reads: s.reads, Vectors: s.vectors,
		Agent: s.agent, Extract: s.extract, Spool: s.spooler, Sources: s.sources, Sinks: s.sinks, Cluster: s.cluster, Background: s.background,
		UserNews: s.userNews,
	}
	importer := &imports.Service{Log: s.log, Ingest: s.ingest, Spool: s.spooler, Curation: curator}
	evaluator := &evaluate.Service{Recall: recaller, Reads: s.reads, Status: s.status, Background: s.background}
	userMemories := &memories.Service{Log: s.log, Ingest: s.ingest, Reads: s.reads, Recall: recaller, Trust: s.trust, Forget: s.forget}
	return wire.Services{
		userMemories,
		recaller, s.reads, s.ingest, s.agent, s.trust, nodes, curator, deliverer, tracer,
		&allsource.Service{Log: s.log, Reads: s.reads},
		s.access, installer, s.forget, archiver, s.sources, s.status, evaluator, importer,
		s.sinks.Changes, s.sinks,
	}
}

// start finishes what the last process left, and sets the background work going.
func start(ctx context.Context, s *Store, o *Options, erasedElsewhere *eraser.Notices) error {
	if err := s.setup.Load(ctx); err != nil {
		return err
	}
	if err := s.eraser.Resume(ctx); err != nil {
		return err
	}
	s.background.Go(func() { s.eraser.Follow(erasedElsewhere) })
	s.vectors.Start()
	if !s.background.Lazy {
		compiled := s.reads.WaitLonger(cmp.Or(o.Wait, waitWhileCompiling))
		s.background.Go(func() {
			s.setup.Compile()
			compiled()
			s.vectors.Resume()
		})
	}
	s.forget.Start()
	s.cluster.Start()
	s.agent.Start()
	s.extract.Start()
	s.spooler.Start()
	s.sources.Start()
	s.sinks.Start()
	return nil
}
