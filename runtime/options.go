package runtime

import (
	"log/slog"
	"time"

	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/cluster"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/vfs"
	"github.com/memrt/memrt/runtime/provider"
)

// Options configure a [Store]. Only Dir has no default.
type Options struct {
	// Dir is the data directory, which is created if need be. One process owns
	// it at a time.
	Dir string
	// InMemory keeps everything in memory, in place of a Dir.
	InMemory bool
	// CacheDir holds compiled plugins, and may be shared by stores. The default
	// is "memrt" in the user's cache directory.
	CacheDir string

	// SyncInterval acknowledges appends at once and syncs this often, so a
	// power failure can lose that much. Zero syncs before every acknowledgement.
	SyncInterval time.Duration
	// Wait is how long a query waits for a projection to catch up before it
	// answers as partial. The default is 30 seconds, and 110 while a store that
	// is not lazy compiles its plugins, as it does when first opened on a machine.
	Wait time.Duration
	// Lazy leaves projections and embeddings alone until they are asked for, which
	// suits a process that is about to exit. By default they follow the log in the
	// background.
	Lazy bool

	// PluginMemoryBytes bounds the memory of one projection. The default is 2 GiB.
	PluginMemoryBytes uint64
	// ResidentBytes is the memory of all projections past which the least
	// recently used are evicted to their checkpoints. The default is 512 MiB.
	// The tenants in use are never evicted, however large.
	ResidentBytes uint64
	// IdleAfter evicts a projection that has gone unused this long. The default
	// is ten minutes.
	IdleAfter time.Duration

	// Embedder lets recall search by meaning, and Reranker serves recalls that ask
	// for it. Package provider/local has both, in process. Either may be nil.
	Embedder provider.Embedder
	Reranker provider.Reranker
	// Extractor, unless nil, is sent each message of an application's users in the
	// background, and what it finds is stored as facts with a model's standing.
	Extractor provider.Extractor

	// Kafka, unless nil, keeps the log in a topic, and Dir is only a cache.
	Kafka *KafkaOptions
	// Cluster, unless nil, shares that topic's partitions with other daemons.
	Cluster *ClusterOptions
	// Sources are topics that others write, whose records are admitted as events.
	Sources []SourceOptions
	// Sinks are compacted topics, each of which is kept equal to a table.
	Sinks []SinkOptions
	// Capture says what is done with an agent's observations.
	Capture CaptureOptions

	// Logger is told of recoveries, dropped checkpoints and halts. By default
	// nothing is logged.
	Logger *slog.Logger

	// files, unless nil, stands in for the disk in a test, and segmentBytes makes
	// its segments small.
	files        vfs.FS
	segmentBytes int64
	// sinkKeysAtOnce, unless zero, makes a sink compare its topic in many passes in a test.
	sinkKeysAtOnce int
}

func (o *Options) storage() storage.Config {
	return storage.Config{
		Dir: o.Dir, CacheDir: o.CacheDir, InMemory: o.InMemory, SyncInterval: o.SyncInterval, Kafka: o.Kafka,
		Logger: o.Logger, Files: o.files, SegmentBytes: o.segmentBytes,
	}.WithDefaults()
}

// KafkaOptions keep the log in a Kafka topic. Only Address has no default.
type KafkaOptions = storage.KafkaOptions

// ClusterOptions make a store one of several daemons on a Kafka log. Any daemon
// can read and write any tenant. The group decides which one keeps a tenant's
// projections warm and embeds its events.
type ClusterOptions = cluster.ClusterOptions

// CaptureOptions say what is done with an agent's observations.
type CaptureOptions = agent.CaptureOptions
