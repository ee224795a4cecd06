// Package kafka is the log in a Kafka topic. Every reader folds a partition
// through [log.Judge] into a local mirror, so all reach the same verdicts, and a
// writer learns its own from its daemon's fold. docs/internals/kafka.md specifies the records.
//
// It may import internal/broker, internal/log, log/segment, internal/erasure,
// internal/vfs, the binder and runtime/event.
package kafka

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

var errClosed = fmt.Errorf("the log is %w", log.ErrClosed)

// Options configures [Open]. Broker and Dir have no default.
type Options struct {
	Broker broker.Config
	// Dir holds the mirrors, on FS or else the real file system.
	Dir string
	FS  vfs.FS
	// Partitions, Replicas and CompactWithin shape a topic that has to be created.
	Partitions, Replicas int
	CompactWithin        time.Duration
	// Timeout bounds an append, and how long Open waits for a broker.
	Timeout time.Duration
	// OnErase is told of each tenant whose mirror a receipt has purged, now or in
	// an earlier run. It must not block.
	OnErase func(tenant string)
	Logger  *slog.Logger
	// MustExist refuses to create the topic.
	MustExist bool

	// patience is how long a follower holds back its fetch, for this daemon's next batch or for that one's position.
	patience time.Duration
}

// Log is a [log.Log] in one topic.
type Log struct {
	options  Options
	client   *broker.Client
	origin   origin
	settings atomic.Pointer[settings]
	onFold   atomic.Pointer[func(tenant string)]
	// notices has the last value of each name, as a []byte.
	notices sync.Map

	// closing ends when Close begins, and running once appends have ended too.
	closing, running context.Context
	beginClose, stop context.CancelFunc
	appends          sync.RWMutex // each append holds it for reading
	background       sync.WaitGroup
	close            func() error

	opening    sync.Mutex
	partitions []atomic.Pointer[partition] // nil until first used, and once dropped
	released   []atomic.Bool
}

var _ log.Log = (*Log)(nil)

// Open opens the log in a topic, which it creates if need be. If no broker
// answers and Dir mirrors that topic already, the log opens stale.
func Open(ctx context.Context, options Options) (*Log, error) {
	if options.Partitions < 0 || options.Replicas < 0 || options.CompactWithin < 0 || options.Timeout < 0 {
		return nil, errors.New("the log's partitions, replicas and durations cannot be negative")
	}
	options.FS = cmp.Or(options.FS, vfs.OS())
	options.Partitions = cmp.Or(options.Partitions, defaultPartitions)
	options.CompactWithin = cmp.Or(options.CompactWithin, defaultCompactWithin)
	options.Timeout = cmp.Or(options.Timeout, 15*time.Second)
	options.patience = cmp.Or(options.patience, defaultPatience)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	client, err := broker.New(options.Broker)
	if err != nil {
		return nil, err
	}
	l := &Log{options: options, client: client}
	l.running, l.stop = context.WithCancel(context.Background())
	l.closing, l.beginClose = context.WithCancel(l.running)
	l.close = sync.OnceValue(l.shutDown)
	if err := l.open(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open the log: %w", err), l.close())
	}
	return l, nil
}

// ID implements [log.Log].
func (l *Log) ID() string { return l.origin.ID }

// Partitions returns how many partitions the tenants are spread over. It never changes.
func (l *Log) Partitions() int { return l.origin.Partitions }

// PartitionOf returns a tenant's partition. The system tenant's is 0.
func (l *Log) PartitionOf(tenant string) int {
	if tenant == log.SystemTenant {
		return 0
	}
	sum := sha256.Sum256([]byte(tenant))
	return int(binary.BigEndian.Uint64(sum[:]) % uint64(l.Partitions()))
}

// Client returns the log's connection to its topic, which is good until Close.
func (l *Log) Client() *broker.Client { return l.client }

// OnFold has notify told of each tenant that gets events, from whichever writer,
// in the partitions that are mirrored. It must not block.
func (l *Log) OnFold(notify func(tenant string)) { l.onFold.Store(&notify) }

// ready returns the reason, if any, not to begin an operation.
func (l *Log) ready(ctx context.Context) error {
	if l.closing.Err() != nil {
		return errClosed
	}
	return ctx.Err()
}

// Sync implements [log.Log]. What was acknowledged is in Kafka, whatever becomes of the mirror.
func (l *Log) Sync(ctx context.Context) error { return l.ready(ctx) }

// Close implements [log.Log]. It lets the appends that were sent learn their verdicts.
func (l *Log) Close() error { return l.close() }

func (l *Log) shutDown() error {
	l.beginClose()
	l.appends.Lock()
	defer l.appends.Unlock()
	l.opening.Lock()
	defer l.opening.Unlock()
	l.stop()
	l.background.Wait()
	var errs []error
	for _, p := range l.mirrored() {
		errs = append(errs, p.close())
	}
	l.client.Close()
	return errors.Join(errs...)
}
