package storage

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/fault"
	kafkalog "github.com/memrt/memrt/runtime/internal/log/kafka"
	"github.com/memrt/memrt/runtime/internal/vfs"
	"github.com/memrt/memrt/runtime/kafka"
)

// KafkaOptions keep the log in a Kafka topic. Only Address has no default.
type KafkaOptions struct {
	Address     kafka.Address
	Security    kafka.Security
	Compression kafka.Compression
	// Timeout is how long an append tries before it fails with [ErrUnavailable].
	// The default is 15 seconds.
	Timeout time.Duration

	// MustExist refuses to create the topic.
	MustExist bool

	// The rest apply only if the topic has to be created.

	// Partitions bounds how many daemons can share the work, for good. The default is 8.
	Partitions int
	// Replicas is by default 3, or the number of brokers if there are fewer.
	Replicas int
	// CompactWithin is how long a forgotten event may wait for compaction, which
	// rewrites its partition. The default is 24 hours.
	CompactWithin time.Duration
}

func (o *KafkaOptions) broker() broker.Config {
	return broker.Config{Address: o.Address, Security: o.Security, Compression: o.Compression}
}

func openKafka(ctx context.Context, config Config, files vfs.FS) (*kafkalog.Log, error) {
	o := config.Kafka
	if config.SyncInterval != 0 {
		return nil, fault.Invalid("a log in Kafka acknowledges only what the brokers have stored: leave the sync interval unset")
	}
	if err := checkNoLocalLog(files, config.Dir); err != nil {
		return nil, err
	}
	opened, err := kafkalog.Open(ctx, kafkalog.Options{
		Broker: o.broker(), Dir: filepath.Join(config.Dir, "kafka"), FS: files,
		Partitions: o.Partitions, Replicas: o.Replicas, CompactWithin: o.CompactWithin,
		MustExist: o.MustExist, Timeout: o.Timeout, OnErase: config.Erased, Logger: config.Logger,
	})
	if err != nil {
		return nil, err
	}
	// A file where a local log would be keeps a command from making an empty one, and answering from it.
	notice := "The log is in Kafka, at " + o.Address.String() + ". This directory is only a cache.\n"
	if err := vfs.Replace(files, filepath.Join(config.Dir, LogDir), []byte(notice)); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// checkNoLocalLog refuses a directory that holds events, since a cache may be deleted. It removes an empty log.
func checkNoLocalLog(files vfs.FS, dataDir string) error {
	dir := filepath.Join(dataDir, LogDir)
	names, err := files.List(dir)
	if err != nil {
		return nil //nolint:nilerr // It is absent, or the notice.
	}
	if len(names) > 0 && !slices.Equal(names, []string{"manifest"}) {
		return fault.Invalid("%s holds a local log: give a log in Kafka a data directory of its own", dataDir)
	}
	if err := files.Remove(filepath.Join(dir, "manifest")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return files.Remove(dir)
}

// Topic returns a log in Kafka as such, with the way to its brokers.
func (l *Log) Topic() (*kafkalog.Log, broker.Config) { return l.topic, l.Kafka.broker() }

// Announce tells the other daemons on a shared log something that is soon outdated. It does not make the log grow.
func (l *Log) Announce(ctx context.Context, name string, value []byte) error {
	return l.topic.Announce(ctx, name, value)
}

// Notice returns the last announcement of a name that this process has seen, or nil.
func (l *Log) Notice(name string) []byte {
	if l.topic != nil {
		return l.topic.Notice(name)
	}
	return nil
}

// IsAt reports whether an address names the log's own topic.
func (l *Log) IsAt(address kafka.Address) bool {
	return l.topic != nil && l.Kafka.Address.Topic == address.Topic &&
		slices.ContainsFunc(l.Kafka.Address.Brokers, func(b string) bool { return slices.Contains(address.Brokers, b) })
}

// Caveat says why a tenant's log may be behind its topic, or is empty.
func (l *Log) Caveat(tenant string) string {
	if l.topic != nil {
		return l.topic.Caveat(tenant)
	}
	return ""
}

// Trouble says why some partition cannot be read, or is nil.
func (l *Log) Trouble() error {
	if l.topic != nil {
		for _, p := range l.topic.Status() {
			if p.Trouble != nil {
				return p.Trouble
			}
		}
	}
	return nil
}
