package kafka

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	originFormat = 1
	originName   = "origin.json"
	inspectEvery = 30 * time.Second
	retryAfter   = 100 * time.Millisecond
	// staleAfter is how long a caller that a mirror could serve waits for a broker.
	staleAfter = 3 * time.Second
)

// An origin is the first record of every partition. That of partition 0 makes the log.
type origin struct {
	Format     int    `json:"format"`
	ID         string `json:"log"`
	Partitions int    `json:"partitions"`
}

func (o origin) tag() string { return o.ID[:tagBytes] }

func (o origin) valid() bool {
	return o.Format == originFormat && len(o.ID) >= tagBytes && o.Partitions > 0
}

// cache says what a directory mirrors.
type cache struct {
	origin
	Topic string `json:"topic"`
	// Whole means that the system tenant was once read to its end, so that its tokens are known.
	Whole bool `json:"whole"`
}

// broken returns the error for a topic that no longer holds the log as it was written.
func broken(format string, args ...any) error {
	return refusal{fmt.Errorf("the log is %w: %s", log.ErrDamaged, fmt.Sprintf(format, args...))}
}

func (l *Log) open(ctx context.Context) error {
	cached, err := l.readCache()
	if err != nil {
		return err
	}
	l.settings.Store(&settings{compactWithin: l.options.CompactWithin})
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
		_, err := l.current(ctx, log.SystemTenant)
		return err
	}
	system := l.partitions[0].Load()
	if err := system.catchUp(ctx); err != nil {
		return err
	}
	if err := system.mirror.Sync(ctx); err != nil {
		return err
	}
	return l.writeCache(true)
}

// retry returns the last error that says more than that time ran out.
func retry(ctx context.Context, timeout time.Duration, try func(context.Context) error) (last error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil || lasting(err) {
			return err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if !pause(ctx, retryAfter, nil) {
			return last
		}
	}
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

// beginPartitions checks how each partition starts. It gives an empty one its origin
// at once, or a stray record of another producer could come first and ruin it.
func (l *Log) beginPartitions(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(maxProduces)
	for number := 1; number < l.Partitions(); number++ {
		group.Go(func() error {
			found, err := l.originOf(ctx, number, l.origin)
			if err == nil && found != l.origin {
				return l.replaced()
			}
			return err
		})
	}
	return group.Wait()
}

// originOf returns a partition's origin. If the partition is empty it first offers
// fresh, unless that is zero; of several daemons that do so, the first wins.
func (l *Log) originOf(ctx context.Context, number int, fresh origin) (found origin, err error) {
	fetched, err := l.client.Peek(ctx, number, 0)
	if err == nil && fetched.End == 0 && fresh.valid() {
		if _, err = l.client.Produce(ctx, number, fresh.bookkeeping(kindOrigin, fresh)); err == nil {
			fetched, err = l.client.Peek(ctx, number, 0)
		}
	}
	switch {
	case errors.Is(err, broker.ErrOutOfRange):
		return found, l.missingStart(number)
	case err != nil || fetched.End == 0:
		return found, err
	case len(fetched.Records) > 0:
		first := &fetched.Records[0]
		label, err := readLabel(first)
		if err != nil || string(label.kind) == kindOrigin && first.Offset == 0 && json.Unmarshal(first.Value, &found) == nil && found.valid() {
			return found, err
		}
	}
	return found, broken("partition %d of topic %s does not begin with memrt's own record; give the log a topic of its own, and follow other producers' topics with --source",
		number, l.client.Address().Topic)
}

func (l *Log) missingStart(number int) error {
	return broken("the start of partition %d of topic %s was deleted, and the rest cannot be judged without it; restore a backup into a new topic",
		number, l.client.Address().Topic)
}

func (l *Log) replaced() error {
	return broken("topic %s is not the one that %s mirrors: it was deleted, recreated or cut short; to start from what it holds now, use an empty data directory",
		l.client.Address().Topic, l.options.Dir)
}

func (l *Log) readCache() (c cache, err error) {
	path := filepath.Join(l.options.Dir, originName)
	data, err := vfs.ReadFile(l.options.FS, path)
	switch topic := l.client.Address().Topic; {
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err != nil:
		return c, err
	case json.Unmarshal(data, &c) != nil || !c.valid():
		return c, fmt.Errorf("%s is damaged or from a later memrt: delete %s, which is only a cache", path, l.options.Dir)
	case c.Topic != topic:
		return c, fmt.Errorf("%s mirrors topic %s, not %s: give each topic a data directory of its own", l.options.Dir, c.Topic, topic)
	}
	return c, nil
}

func (l *Log) writeCache(whole bool) error {
	if err := vfs.MakeDir(l.options.FS, l.options.Dir); err != nil {
		return err
	}
	return vfs.Replace(l.options.FS, filepath.Join(l.options.Dir, originName), marshal(cache{l.origin, l.client.Address().Topic, whole}))
}

// mirrorName has the log's tag, so that no mirror is ever taken for another log's.
func (l *Log) mirrorName(number int) string { return l.origin.tag() + "-" + strconv.Itoa(number) }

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
