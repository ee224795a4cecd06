package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/hookclient"
	"github.com/memrt/memrt/cmd/memrt/internal/idle"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newPrivateDaemon(a *app) *cobra.Command {
	var descriptor uint
	cmd := &cobra.Command{
		Use:    "private-daemon",
		Short:  "Serve the data directory on its socket while programs use it; the Python and TypeScript clients start this",
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("data") || a.server != "" {
				return usagef("private-daemon takes --data")
			}
			inherited := os.NewFile(uintptr(descriptor), "--lease-fd")
			first, err := net.FileConn(inherited)
			if err != nil {
				return usagef("--lease-fd takes a connected socket: %v", err)
			}
			inherited.Close() // Providers must not inherit it.
			return a.serveLeases(cmd.Context(), first)
		},
	}
	cmd.Flags().UintVar(&descriptor, "lease-fd", 0, "the `DESCRIPTOR` of the first lease")
	return cmd
}

func (a *app) serveLeases(ctx context.Context, first net.Conn) (err error) {
	a.leases, err = owner.ListenForLeases(ctx, a.data)
	if errors.Is(err, owner.ErrLeased) {
		return nil // The program goes to that one.
	}
	if err != nil {
		return err
	}
	// Stderr is the starter's, which may leave long before this process does.
	log, err := os.OpenFile(filepath.Join(a.data, "run", "daemon.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		err = debug.SetCrashOutput(log, debug.CrashOptions{})
	}
	if err != nil {
		return fmt.Errorf("cannot keep the daemon's log: %w", err)
	}
	memory, err := a.connect(ctx, runtime.Options{Logger: hookclient.DaemonLogger(log)})
	if err != nil {
		return err
	}
	go idle.FreeMemory(ctx)
	return a.leases.Serve(ctx, memory, first)
}
