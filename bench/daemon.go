package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

func benchDaemon(ctx context.Context, r *run) (rows []measure.Row, err error) {
	err = withDaemon(ctx, r, func(daemon *client.Client, pid int) error {
		if err := useTenant(ctx, r, daemon, 0); err != nil {
			return err
		}
		if err := awaitIdle(ctx, pid); err != nil {
			return err
		}
		idle, err := residentIn(pid)
		if err != nil {
			return err
		}
		rows = append(rows, measure.Row{
			Work: "An idle daemon with no model", Figure: idle.total(), Unit: measure.Bytes, Target: measure.Within(150 << 20), Check: idle.String(),
		})
		watch, start := watchResident(pid), time.Now()
		for tenant := 1; tenant < smallTenants && err == nil; tenant++ {
			err = useTenant(ctx, r, daemon, tenant)
		}
		peak, _, unmeasured := watch()
		if err = errors.Join(err, unmeasured); err == nil {
			rows = append(rows, measure.Row{
				Work: "A daemon with 1,000 small tenants, at its peak", Figure: peak.total(), Unit: measure.Bytes, Target: measure.Within(1 << 30),
				Check: fmt.Sprintf("%s; writing to each and recalling took %s in all", peak, measure.Seconds(time.Since(start).Seconds())),
			})
		}
		return err
	})
	return rows, err
}

// awaitIdle returns once a process has gone for daemonRest on under 5% of a core.
func awaitIdle(ctx context.Context, pid int) error {
	const busyTicks = 5 // A tick is a hundredth of a second.
	last := 0
	for since := time.Now(); time.Since(since) < daemonRest && ctx.Err() == nil; time.Sleep(time.Second) {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			return fmt.Errorf("it takes Linux: %w", err)
		}
		var user, system int
		if _, err := fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:], " "), &user, &system); err != nil {
			return fmt.Errorf("read the CPU time of process %d: %w", pid, err)
		}
		if user+system-last >= busyTicks {
			since = time.Now()
		}
		last = user + system
	}
	return ctx.Err()
}

// useTenant writes a few events to a tenant, and recalls one.
func useTenant(ctx context.Context, r *run, daemon *client.Client, number int) error {
	tenant, first := fmt.Sprint("tenant-", number), number*tenantEvents%(len(r.corpus.Events)-tenantEvents)
	if _, err := daemon.Append(ctx, tenant, r.corpus.Events[first:first+tenantEvents]...); err != nil {
		return err
	}
	recalled, err := daemon.Recall(ctx, runtime.RecallRequest{Tenant: tenant, Query: r.corpus.Texts[first]})
	if err == nil && (recalled.Arms["bm25"].Status != runtime.OK || len(recalled.Hits) == 0) {
		err = fmt.Errorf("%s recalled %d hits, with the arms %+v", tenant, len(recalled.Hits), recalled.Arms)
	}
	return err
}

// withDaemon runs the real binary on loopback, with an empty directory and an empty compile cache.
func withDaemon(ctx context.Context, r *run, use func(daemon *client.Client, pid int) error) (err error) {
	binary := r.path("memrt")
	if _, err := output(exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/memrt")); err != nil {
		return err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, binary, "serve", "--json", "--data", r.path("served"), "--listen", "127.0.0.1:0")
	cmd.Env, cmd.Stderr = append(os.Environ(), "XDG_CACHE_HOME="+r.path("served-cache"), "MEMRT_EMBEDDER=none", "MEMRT_SERVER="), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil {
			err = fmt.Errorf("%w\n%s", err, &stderr)
		}
	}()
	var ready struct{ URL string }
	if err := json.NewDecoder(stdout).Decode(&ready); err != nil {
		return fmt.Errorf("read the daemon's address: %w", err)
	}
	daemon, err := client.New(ready.URL, "")
	if err != nil {
		return err
	}
	return errors.Join(use(daemon, cmd.Process.Pid), daemon.Close())
}
