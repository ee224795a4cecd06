package runtime

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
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

func (s *Store) openKafka(ctx context.Context, files vfs.FS) (log.Log, error) {
	o := s.options.Kafka
	if s.options.SyncInterval != 0 {
		return nil, fail(ErrInvalid, "a log in Kafka acknowledges only what the brokers have stored: leave the sync interval unset")
	}
	if err := s.checkNoLocalLog(files); err != nil {
		return nil, err
	}
	erased := &erasedTenants{names: map[string]bool{}, added: make(chan struct{}, 1)}
	opened, err := kafkalog.Open(ctx, kafkalog.Options{
		Broker: o.broker(), Dir: filepath.Join(s.options.Dir, "kafka"), FS: files,
		Partitions: o.Partitions, Replicas: o.Replicas, CompactWithin: o.CompactWithin,
		MustExist: o.MustExist, Timeout: o.Timeout, OnErase: erased.add, Logger: s.options.Logger,
	})
	if err != nil {
		return nil, err
	}
	// A file where a local log would be keeps a command from making an empty one, and answering from it.
	notice := "The log is in Kafka, at " + o.Address.String() + ". This directory is only a cache.\n"
	if err := vfs.Replace(files, filepath.Join(s.options.Dir, "log"), []byte(notice)); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	s.background.Go(func() { s.followErasures(erased) })
	return opened, nil
}

// checkNoLocalLog refuses a directory that holds events, since a cache may be deleted. It removes an empty log.
func (s *Store) checkNoLocalLog(files vfs.FS) error {
	dir := filepath.Join(s.options.Dir, "log")
	names, err := files.List(dir)
	if err != nil {
		return nil //nolint:nilerr // It is absent, or the notice.
	}
	if len(names) > 0 && !slices.Equal(names, []string{"manifest"}) {
		return fail(ErrInvalid, "%s holds a local log: give a log in Kafka a data directory of its own", s.options.Dir)
	}
	if err := files.Remove(filepath.Join(dir, "manifest")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return files.Remove(dir)
}

// kafkaLog returns nil for a local log.
func (s *Store) kafkaLog() *kafkalog.Log {
	l, _ := s.log.(*kafkalog.Log)
	return l
}

// logCaveat says why a tenant's log may be behind its topic, or is empty.
func (s *Store) logCaveat(tenant string) string {
	if l := s.kafkaLog(); l != nil {
		return l.Caveat(tenant)
	}
	return ""
}

// logTrouble says why some partition cannot be read, or is nil.
func (s *Store) logTrouble() error {
	if l := s.kafkaLog(); l != nil {
		for _, p := range l.Status() {
			if p.Trouble != nil {
				return p.Trouble
			}
		}
	}
	return nil
}

// erasedTenants are those whose receipts have reached the mirror, but maybe not the checkpoints.
type erasedTenants struct {
	mu    sync.Mutex
	names map[string]bool
	added chan struct{}
}

func (e *erasedTenants) add(tenant string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.names[tenant] = true
	select {
	case e.added <- struct{}{}:
	default:
	}
}

func (e *erasedTenants) take() (names map[string]bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	names, e.names = e.names, map[string]bool{}
	return names
}

// followErasures clears the checkpoints of what any daemon forgets, though nobody here may read that tenant again.
func (s *Store) followErasures(erased *erasedTenants) {
	for {
		select {
		case <-erased.added:
		case <-s.closing.Done():
			return
		}
		for tenant := range erased.take() {
			// A mirror reports its old receipts while the store is still opening.
			if s.setup.Load() == nil {
				erased.add(tenant)
			} else if err := s.settle(s.closing, tenant); err != nil && s.closing.Err() == nil {
				s.options.Logger.Warn("cannot drop the checkpoints that hold forgotten events, and trying again", "error", err)
				erased.add(tenant)
			}
		}
		s.rest(followRest)
	}
}
