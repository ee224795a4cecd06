package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/server"
)

// FromCommand runs a writer, in any language, against a throw-away daemon on
// loopback, and records a sample of what it appended. The writer finds the
// daemon's URL in MEMRT_SERVER. One that fails, or writes nothing, is an error.
func FromCommand(ctx context.Context, writer *exec.Cmd, options Options) (_ *Recording, err error) {
	dir, err := os.MkdirTemp("", "memrt-record-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	store, err := runtime.Open(ctx, runtime.Options{Dir: dir, Lazy: true, SyncInterval: time.Minute})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	name := writerName(writer.Args)
	if err := runAgainst(ctx, store, writer); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("the writer %s failed, so nothing was recorded: %w", name, err))
	}
	elsewhere, err := checkWritten(ctx, store, name, options.Tenant)
	if err != nil {
		return nil, err
	}
	r, err := record(ctx, store, options, Provenance{Source: SourceCommand, Writer: name})
	if err == nil && elsewhere > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d of the writer's events went to other tenants, and are left out. Record each with --tenant.", elsewhere))
	}
	return r, err
}

func runAgainst(ctx context.Context, store *runtime.Store, writer *exec.Cmd) error {
	daemon, err := server.Start(store, server.Config{Listen: "127.0.0.1:0"})
	if err != nil {
		return err
	}
	// The token is for a real daemon, and no business of this one.
	writer.Env = slices.DeleteFunc(writer.Environ(), func(v string) bool { return strings.HasPrefix(v, "MEMRT_TOKEN=") })
	writer.Env = append(writer.Env, "MEMRT_SERVER=http://"+daemon.Address(), "MEMRT_AUTOSTART=0")
	// A child that the writer leaves behind may hold its output open.
	writer.WaitDelay = cmp.Or(writer.WaitDelay, 2*time.Second)
	if err = writer.Run(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	grace, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return errors.Join(err, daemon.Shutdown(grace))
}

// checkWritten fails if the tenant has no events, and counts those of the others.
func checkWritten(ctx context.Context, store *runtime.Store, name, tenant string) (elsewhere uint64, _ error) {
	metrics, err := store.Metrics(ctx)
	if err != nil {
		return 0, err
	}
	var here uint64
	for _, err := range scan(ctx, store, runtime.EventsRequest{Tenant: tenant}) {
		here++
		if err != nil {
			return 0, err
		}
	}
	switch {
	case metrics.Appended == 0:
		return 0, fmt.Errorf("the writer %s appended nothing: it must send its events to the URL in $MEMRT_SERVER, and heed a refusal", name)
	case here == 0:
		return 0, fmt.Errorf("the writer %s appended nothing to the tenant %q: name the one that it writes to, with --tenant", name, cmp.Or(tenant, event.DefaultTenant))
	}
	return metrics.Appended - here, nil
}

// writerName is the program and its script or subcommand. Directories and later
// arguments are left out, for they differ between machines and may be secret.
func writerName(args []string) string {
	const mostWords = 3
	words := []string{filepath.Base(args[0])}
	for _, arg := range args[1:min(len(args), mostWords)] {
		// Only a file is known to be no secret, but for the subcommand of a launcher.
		if _, err := os.Stat(arg); err != nil && arg != "run" {
			break
		}
		words = append(words, filepath.Base(arg))
	}
	return strings.Join(words, " ")
}
