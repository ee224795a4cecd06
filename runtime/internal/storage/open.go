// Package storage opens what a store keeps its data in: the data directory, and a
// log there or in Kafka. It is the one place that knows which of the two a log is.
//
// It may import the logs, the engine's caches and package fault.
package storage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	kafkalog "github.com/memrt/memrt/runtime/internal/log/kafka"
	"github.com/memrt/memrt/runtime/internal/log/segment"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Config says where a store's data is. [runtime.Options] describes most fields.
type Config struct {
	Dir, CacheDir string
	InMemory      bool
	SyncInterval  time.Duration
	Kafka         *KafkaOptions
	Logger        *slog.Logger
	// Erased, unless nil, is told of each tenant whose receipts another process has written.
	Erased func(tenant string)

	// Files, unless nil, stands in for the disk in a test, and SegmentBytes makes
	// its segments small.
	Files        vfs.FS
	SegmentBytes int64
}

// WithDefaults fills in what a config leaves out.
func (c Config) WithDefaults() Config {
	c.Dir = cmp.Or(c.Dir, "/memory")
	c.CacheDir = cmp.Or(c.CacheDir, filepath.Join(xdg.CacheHome, "memrt"))
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	if c.InMemory {
		c.Files = cmp.Or[vfs.FS](c.Files, vfs.NewMem())
	}
	c.Files = cmp.Or(c.Files, vfs.OS())
	return c
}

// Log is an open log of either kind, with the directory that it has taken. The
// methods that it adds to [log.Log] concern a log that several processes share,
// and are trivial for a local one.
type Log struct {
	log.Log
	Directory *Directory
	// Kafka is nil for a local log.
	Kafka *KafkaOptions
	topic *kafkalog.Log
}

// Open takes a data directory, and opens its log.
func Open(ctx context.Context, config Config) (*Log, error) {
	config = config.WithDefaults()
	directory, err := openDirectory(config)
	if err != nil {
		return nil, err
	}
	l := &Log{Directory: directory, Kafka: config.Kafka}
	if config.Kafka != nil {
		l.topic, err = openKafka(ctx, config, directory.Files)
		l.Log = l.topic
	} else {
		l.Log, err = openLocal(config, directory.Files)
	}
	if err != nil {
		return nil, errors.Join(err, directory.release())
	}
	return l, nil
}

func openLocal(config Config, files vfs.FS) (*segment.Log, error) {
	path := filepath.Join(config.Dir, LogDir)
	if notice, err := vfs.ReadFile(files, path); err == nil && len(notice) > 0 {
		return nil, fault.Invalid("%s: %s Start `memrt serve --log` on it, or name a daemon with --server", config.Dir, bytes.TrimSpace(notice))
	}
	return segment.Open(path, segment.Options{FS: files, SyncInterval: config.SyncInterval, SegmentBytes: config.SegmentBytes, Logger: config.Logger})
}

// Close makes the log durable, and lets go of the directory.
func (l *Log) Close() error { return errors.Join(l.Log.Close(), l.Directory.release()) }

// IsShared reports whether other processes may write to the log too.
func (l *Log) IsShared() bool { return l.topic != nil }

// Seal marks the end of a local log that has gone quiet, so that a cut can be told from a torn write.
func (l *Log) Seal() error {
	if local, ok := l.Log.(*segment.Log); ok {
		return local.Reseal()
	}
	return nil
}
