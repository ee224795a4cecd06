package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

// benchTakeover times how long a tenant goes without an owner whose projections
// are all caught up: with a standby, and with a daemon that starts from nothing.
// The old owner leaves its group, so that no time-out is counted.
func benchTakeover(ctx context.Context, k *kafkaRun) ([]measure.Row, error) {
	topic, daemons := k.newTopic(), 0
	open := func() (*runtime.Store, error) {
		daemons++
		options := k.lazy(fmt.Sprint("daemon-", daemons), topic)
		options.Lazy, options.Cluster = false, &runtime.ClusterOptions{Advertise: fmt.Sprintf("http://daemon-%d.invalid", daemons), Standbys: 1}
		return runtime.Open(ctx, options)
	}
	first, err := open()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(indexes{}.appendAll(ctx, first, k.corpus.Events), k.awaitOwner(ctx, first), first.Close()); err != nil {
		return nil, err
	}
	var rebuilds, takeovers measure.Samples
	for range rebuildRounds {
		var owner *runtime.Store
		err := rebuilds.Time(func() (err error) {
			if owner, err = open(); err != nil {
				return err
			}
			return k.awaitOwner(ctx, owner)
		})
		if err == nil {
			err = k.handOver(ctx, owner, open, &takeovers)
		}
		if owner != nil {
			err = errors.Join(err, owner.Close())
		}
		if err != nil {
			return nil, err
		}
	}
	return []measure.Row{{
		Work: "A standby's takeover, less the group's time-out", Figure: takeovers.Median(), Unit: measure.Seconds,
		Peer: "A daemon with an empty directory", PeerFigure: rebuilds.Median(), Target: measure.AtMost(0.1),
	}}, nil
}

// handOver lets a standby warm up unasked, and times its takeover.
func (k *kafkaRun) handOver(ctx context.Context, owner *runtime.Store, open func() (*runtime.Store, error), seconds *measure.Samples) error {
	standby, err := open()
	if err != nil {
		return err
	}
	err = poll(ctx, func() bool {
		cluster := standby.Cluster()
		return len(cluster.Warming) == 0 && slices.ContainsFunc(cluster.Daemons, func(d runtime.Daemon) bool { return d.Self && len(d.Standby) > 0 })
	})
	if err == nil {
		err = seconds.Time(func() error {
			owner.Leave()
			return k.awaitOwner(ctx, standby)
		})
	}
	return errors.Join(err, standby.Close())
}

// awaitOwner waits until a daemon is alone in its group, and has folded the whole corpus.
func (k *kafkaRun) awaitOwner(ctx context.Context, store *runtime.Store) error {
	if err := poll(ctx, func() bool { return len(store.Cluster().Daemons) == 1 }); err != nil {
		return err
	}
	status, err := settle(ctx, store)
	if err == nil && status.Events != uint64(len(k.corpus.Events)) {
		err = fmt.Errorf("the daemon has %d of %d events", status.Events, len(k.corpus.Events))
	}
	return err
}

func poll(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
	defer cancel()
	for !done() && ctx.Err() == nil {
		time.Sleep(2 * time.Millisecond)
	}
	return ctx.Err()
}
