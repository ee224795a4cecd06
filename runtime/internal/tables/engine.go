package tables

import (
	"errors"
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
)

const (
	// The memtables' room is taken out of the block cache's.
	blockCacheBytes = 64 << 20
	memtableBytes   = 16 << 20
	// Small files keep down what a scrub rewrites for one row.
	fileBytes    = 4 << 20
	maxOpenFiles = 512
)

// engine is pebble, from one opening to its closing.
type engine struct {
	*pebble.DB
	disk *disk
	// writing is shared by writes, and held alone by one that depends on a read.
	writing sync.RWMutex

	mu sync.Mutex
	// views are those that hold iterators, which must close before pebble does.
	views map[*view]struct{}
}

func openEngine(dir directory, create bool, onFailure func()) (*engine, error) {
	e := &engine{disk: &disk{fs: dir.fs, onFailure: onFailure}, views: map[*view]struct{}{}}
	err := e.guard(func() (err error) {
		e.DB, err = pebble.Open(dir.path, e.options(create))
		return err
	})
	if err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *engine) options(create bool) *pebble.Options {
	options := &pebble.Options{
		FS:               e.disk,
		Comparer:         Comparer(),
		ErrorIfNotExists: !create,
		DisableWAL:       true,
		// The first format with a checksum on a file's footer.
		FormatMajorVersion:          pebble.FormatTableFormatV6,
		CacheSize:                   blockCacheBytes,
		MemTableSize:                memtableBytes,
		MemTableStopWritesThreshold: 3,
		MaxOpenFiles:                maxOpenFiles,
		LBaseMaxBytes:               32 << 20,
		// A write that waited for a compaction of a damaged file would wait for ever.
		L0StopWritesThreshold: 1 << 30,
		Logger:                fatalLogger{e.disk},
		EventListener: &pebble.EventListener{
			BackgroundError: e.backgroundFailed,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { e.disk.fail(info.Details) },
		},
	}
	options.Experimental.FileCacheShards = 1
	// An excise hides part of a file and leaves its bytes.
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

// guard runs what calls pebble. Any error or panic is the engine's failure, and
// after a failure no result counts.
func (e *engine) guard(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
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
	return batch.Commit(pebble.NoSync)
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
