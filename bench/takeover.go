package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

// benchTakeover times how long a tenant goes without an owner whose projections
// are all caught up: with a standby, and with a daemon that starts from nothing.
// The old owner leaves its group, so that no time-out is counted.
func benchTakeover(k *kafkaRun) {
	topic, daemons := k.newTopic(), 0
	nextDaemon := func() runtime.Options {
		daemons++
		options := k.lazy(fmt.Sprint("daemon-", daemons), topic)
		options.Lazy, options.Cluster = false, &runtime.ClusterOptions{Advertise: fmt.Sprintf("http://daemon-%d.invalid", daemons), Standbys: 1}
		return options
	}
	withStore(k.ctx, nextDaemon(), func(first store) {
		first.appendAll(k.corpus.Events)
		k.awaitOwner(first)
	})

	var rebuilds, takeovers measure.Samples
	for range rebuildRounds {
		start := time.Now()
		withStore(k.ctx, nextDaemon(), func(owner store) {
			k.awaitOwner(owner)
			rebuilds = append(rebuilds, time.Since(start).Seconds())
			withStore(k.ctx, nextDaemon(), func(standby store) { k.handOver(owner, standby, &takeovers) })
		})
	}
	k.report(measure.Row{
		Work: "A standby's takeover, less the group's time-out", Figure: takeovers.Median(), Unit: measure.Seconds,
		Peer: "A daemon with an empty directory", PeerFigure: rebuilds.Median(), Target: measure.AtMost(0.1),
	})
}

// handOver lets a standby warm up unasked, and times its takeover.
func (k *kafkaRun) handOver(owner, standby store, seconds *measure.Samples) {
	poll(k.ctx, func() bool {
		cluster := standby.Cluster()
		return len(cluster.Warming) == 0 && slices.ContainsFunc(cluster.Daemons, func(d runtime.Daemon) bool { return d.Self && len(d.Standby) > 0 })
	})
	seconds.Time(func() {
		owner.Leave()
		k.awaitOwner(standby)
	})
}

// awaitOwner waits until a daemon is alone in its group, and has folded the whole corpus.
func (k *kafkaRun) awaitOwner(s store) {
	poll(k.ctx, func() bool { return len(s.Cluster().Daemons) == 1 })
	events := s.catchUp().Events
	require(events == uint64(len(k.corpus.Events)), "the daemon has %d of %d events", events, len(k.corpus.Events))
}

func poll(ctx context.Context, done func() bool) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
	defer cancel()
	for !done() && ctx.Err() == nil {
		time.Sleep(2 * time.Millisecond)
	}
	check(ctx.Err())
}
