package kafka

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

const inspectEvery = 30 * time.Second

func (l *Log) open(ctx context.Context) error {
	cached, err := l.readCache()
	if err != nil {
		return err
	}
	l.settings.Store(&settings{compactWithin: l.options.CompactWithin, messageBytes: messageBytes})
	timeout := l.options.Timeout
	if cached.Whole {
		timeout = min(timeout, staleAfter)
	}
	switch err := retry(ctx, timeout, func(ctx context.Context) error { return l.connect(ctx, cached) }); {
	case err == nil:
	case lasting(err) || ctx.Err() != nil:
		return err
	case cached.Whole:
		l.origin = cached.origin
		l.options.Logger.Warn("no broker answers, so the log opens stale", "error", err)
	default:
		return fmt.Errorf("Kafka is %w: %w; check the address, and the TLS and SASL settings", log.ErrUnavailable, err) //nolint:staticcheck // a name
	}
	l.partitions = make([]atomic.Pointer[partition], l.Partitions())
	l.released = make([]atomic.Bool, l.Partitions())
	if !cached.Whole {
		if err := l.writeCache(false); err != nil {
			return err
		}
	}
	if err := l.followMirrors(); err != nil {
		return err
	}
	l.background.Go(func() {
		for pause(l.running, inspectEvery, nil) {
			_ = l.inspect(l.running) // The followers report a broker that does not answer.
		}
	})
	if cached.Whole {
		_, err := l.Head(ctx, log.SystemTenant)
		return err
	}
	if err := l.partitions[0].Load().catchUp(ctx); err != nil {
		return err
	}
	l.background.Go(l.markWhole)
	return nil
}

// connect finds or makes the topic, and the log in it.
func (l *Log) connect(ctx context.Context, cached cache) error {
	metadata, err := l.client.Metadata(ctx)
	if errors.Is(err, broker.ErrNoTopic) {
		if cached.ID != "" {
			return l.replaced()
		}
		if err = l.createTopic(ctx, metadata.Brokers); err == nil {
			metadata, err = l.client.Metadata(ctx)
		}
	}
	if err != nil {
		return err
	}
	if _, err := l.checkSettings(ctx, metadata.Replicas); err != nil {
		return err
	}
	var fresh origin
	if cached.ID == "" {
		fresh = origin{originFormat, strings.ToLower(rand.Text()), metadata.Partitions}
	}
	if l.origin, err = l.originOf(ctx, 0, fresh); err != nil {
		return err
	}
	if cached.ID != "" && cached.origin != l.origin {
		return l.replaced()
	}
	if err := l.beginPartitions(ctx); err != nil {
		return err
	}
	return l.inspect(ctx)
}

// followMirrors follows partition 0, and every partition with a mirror on disk, which may be due for an erasure.
func (l *Log) followMirrors() error {
	names, err := l.options.FS.List(l.options.Dir)
	for number := range l.Partitions() {
		if err == nil && (number == 0 || slices.Contains(names, l.mirrorName(number))) {
			err = l.Follow(number)
		}
	}
	return err
}
