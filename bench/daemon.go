package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
)

const (
	smallTenants, tenantEvents = 1000, 50
	daemonRest                 = 10 * time.Second
)

func benchDaemon(r *run) {
	pid, stdout, stop := r.startDaemon()
	defer finally(stop)
	var ready struct{ URL string }
	err := json.NewDecoder(stdout).Decode(&ready)
	require(err == nil, "read the daemon's address: %w", err)
	daemon := must(client.New(ready.URL, ""))
	defer finally(daemon.Close)

	r.useTenant(daemon, 0)
	awaitIdle(r.ctx, pid)
	idle := must(residentIn(pid))
	r.report(measure.Row{
		Work: "An idle daemon with no model", Figure: idle.total(), Unit: measure.Bytes, Target: measure.Within(150 << 20), Check: idle.String(),
	})

	watch, start := watchResident(pid), time.Now()
	for tenant := 1; tenant < smallTenants; tenant++ {
		r.useTenant(daemon, tenant)
	}
	peak, _, unmeasured := watch()
	check(unmeasured)
	r.report(measure.Row{
		Work: "A daemon with 1,000 small tenants, at its peak", Figure: peak.total(), Unit: measure.Bytes, Target: measure.Within(1 << 30),
		Check: fmt.Sprintf("%s; writing to each and recalling took %s in all", peak, measure.Seconds(time.Since(start).Seconds())),
	})
}

// awaitIdle returns once a process has gone for daemonRest on under 5% of a core.
func awaitIdle(ctx context.Context, pid int) {
	const busyTicks = 5 // A tick is a hundredth of a second.
	last := 0
	for since := time.Now(); time.Since(since) < daemonRest && ctx.Err() == nil; time.Sleep(time.Second) {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		require(err == nil, "it takes Linux: %w", err)
		var user, system int
		_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:], " "), &user, &system)
		require(err == nil, "read the CPU time of process %d: %w", pid, err)
		if user+system-last >= busyTicks {
			since = time.Now()
		}
		last = user + system
	}
	check(ctx.Err())
}

// useTenant writes a few events to a tenant, and recalls one.
func (r *run) useTenant(daemon *client.Client, number int) {
	tenant, first := fmt.Sprint("tenant-", number), number*tenantEvents%(len(r.corpus.Events)-tenantEvents)
	must(daemon.Append(r.ctx, tenant, r.corpus.Events[first:first+tenantEvents]...))
	recalled := must(daemon.Recall(r.ctx, runtime.RecallRequest{Tenant: tenant, Query: r.corpus.Texts[first]}))
	require(recalled.Arms["bm25"].Status == runtime.OK && len(recalled.Hits) > 0,
		"%s recalled %d hits, with the arms %+v", tenant, len(recalled.Hits), recalled.Arms)
}

// startDaemon runs the real binary on loopback, with an empty directory and an empty compile cache.
func (r *run) startDaemon() (pid int, stdout io.Reader, stop func() error) {
	cmd := exec.CommandContext(r.ctx, r.buildBinary(), "serve", "--json", "--data", r.path("served"), "--listen", "127.0.0.1:0")
	cmd.Env, cmd.Stderr = append(os.Environ(), "XDG_CACHE_HOME="+r.path("served-cache"), "MEMRT_EMBEDDER=none", "MEMRT_SERVER="), os.Stderr
	stdout = must(cmd.StdoutPipe())
	check(cmd.Start())
	return cmd.Process.Pid, stdout, func() error {
		return errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait())
	}
}
