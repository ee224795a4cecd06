package tables

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
)

const (
	// The memtables' room is taken out of the block cache's.
	blockCacheBytes = 64 << 20
	memtableBytes   = 16 << 20
	// Small files keep down what a scrub rewrites for one row.
	defaultFileBytes = 4 << 20
	maxOpenFiles     = 512
	// maxSublevels bounds the flushed files that hold one key and wait for a compaction.
	maxSublevels = 16
)

// engine is pebble, from one opening to its closing.
type engine struct {
	*pebble.DB
	disk     *disk
	writable bool
	// used is set by each use, and flushEnded by each flush.
	used, flushEnded atomic.Bool
	// writes counts the batches written, of which flushed are known to be durable.
	writes, flushed atomic.Uint64
	// writing is shared by writes, and held alone by one that depends on a read.
	writing sync.RWMutex

	mu sync.Mutex
	// views are those that hold iterators, which must close before pebble does.
	views map[*view]struct{}
}

func openEngine(dir directory, fileBytes int64, need need, create bool) (*engine, error) {
	e := &engine{disk: newDisk(dir.fs), writable: need == writing, views: map[*view]struct{}{}}
	e.disk.skipsSyncs.Store(create)
	defer e.disk.skipsSyncs.Store(false)
	err := e.guard(func() (err error) {
		e.DB, err = pebble.Open(dir.path, e.options(fileBytes, create))
		return err
	})
	if err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *engine) options(fileBytes int64, create bool) *pebble.Options {
	options := &pebble.Options{
		FS:               e.disk,
		Comparer:         Comparer(),
		ErrorIfNotExists: !create,
		ReadOnly:         !e.writable,
		DisableWAL:       true,
		// The first format with a checksum on a file's footer.
		FormatMajorVersion:          pebble.FormatTableFormatV6,
		CacheSize:                   blockCacheBytes,
		MemTableSize:                memtableBytes,
		MemTableStopWritesThreshold: 3,
		MaxOpenFiles:                maxOpenFiles,
		LBaseMaxBytes:               8 * fileBytes,
		// A compaction starts at half as many flushes. Waiting for more saves rewriting.
		L0CompactionThreshold: 8,
		// A write that waited for a compaction of a damaged file would wait for ever. See awaitCompaction.
		L0StopWritesThreshold: 1 << 30,
		Logger:                fatalLogger{e.disk},
		EventListener: &pebble.EventListener{
			BackgroundError: e.backgroundFailed,
			FlushEnd:        func(pebble.FlushInfo) { e.flushEnded.Store(true) },
			DataCorruption:  func(info pebble.DataCorruptionInfo) { e.disk.fail(info.Details) },
		},
	}
	options.Experimental.FileCacheShards = 1
	// An excise hides part of a file and leaves its bytes, with no tombstone for a scrub to find.
	options.Experimental.EnableDeleteOnlyCompactionExcises = func() bool { return false }
	for level := range options.Levels {
		options.TargetFileSizes[level] = fileBytes
		options.Levels[level] = pebble.LevelOptions{
			BlockSize:    8 << 10,
			FilterPolicy: bloom.FilterPolicy(10),
			Compression:  func() *sstable.CompressionProfile { return sstable.SnappyCompression },
		}
	}
	return options
}

func (e *engine) backgroundFailed(err error) {
	if !errors.Is(err, pebble.ErrCancelledCompaction) && !errors.Is(err, pebble.ErrClosed) {
		e.disk.fail(err)
	}
}

// callerPanic carries a panic of the caller's own code through guard.
type callerPanic struct{ cause any }

// guard runs what calls pebble. Any error or panic is the engine's failure, and
// after a failure no result counts.
func (e *engine) guard(do func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case callerPanic:
			panic(cause.cause)
		default:
			e.disk.fail(fmt.Errorf("panic: %v", cause))
		}
		if failure := e.disk.failed(); failure != nil {
			err = failure
		}
	}()
	if e.disk.failed() == nil {
		err = do()
	}
	if !isRefusal(err) {
		e.disk.fail(err)
	}
	return err
}

// write applies what fill puts in a batch, all or nothing.
func (e *engine) write(fill func(*pebble.Batch) error) error {
	batch := e.NewBatch()
	defer batch.Close()
	if err := fill(batch); err != nil {
		return err
	}
	e.writing.RLock()
	defer e.writing.RUnlock()
	defer e.writes.Add(1)
	return batch.Commit(pebble.NoSync)
}

func (e *engine) flush() error {
	writes := e.writes.Load()
	if e.flushed.Load() == writes {
		return nil
	}
	err := e.Flush()
	e.flushed.Store(writes)
	return err
}

// awaitCompaction holds a writer back while reads have too many files to look in.
func (e *engine) awaitCompaction() {
	if !e.flushEnded.Swap(false) {
		return
	}
	for e.Metrics().Levels[0].Sublevels > maxSublevels && e.disk.failed() == nil {
		e.flushEnded.Store(true)
		time.Sleep(10 * time.Millisecond)
	}
}

// idle reports whether nothing has used the engine since it was last asked.
func (e *engine) idle() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return !e.used.Swap(false) && len(e.views) == 0
}

// each visits the entries that have a prefix.
func (e *engine) each(prefix []byte, visit func(key, value []byte) error) error {
	it, err := e.within(prefix)
	if err != nil {
		return err
	}
	for ok := it.First(); ok && err == nil; ok = it.Next() {
		err = visit(it.Key(), it.Value())
	}
	return errors.Join(err, it.Close())
}

func (e *engine) within(prefix []byte) (*pebble.Iterator, error) {
	return e.NewIter(&pebble.IterOptions{LowerBound: prefix, UpperBound: after(prefix), UseL6Filters: true})
}

// close does not flush. Nothing else may be using the engine.
func (e *engine) close() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	for v := range e.views {
		v.release()
	}
	if e.DB == nil {
		return nil
	}
	return e.Close()
}

// fatalLogger drops pebble's messages, which may quote keys, and takes a fatal one as a failure.
type fatalLogger struct{ disk *disk }

func (fatalLogger) Infof(string, ...any)  {}
func (fatalLogger) Errorf(string, ...any) {}

func (l fatalLogger) Fatalf(format string, _ ...any) {
	l.disk.fail(errors.New("pebble gave up: " + format))
}
