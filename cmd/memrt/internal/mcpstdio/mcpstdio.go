// Package mcpstdio serves MCP on stdio from a store that other processes may share.
//
// It imports runtime/mcpserver and runtime/owner.
package mcpstdio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/mcpserver"
	"github.com/memrt/memrt/runtime/owner"
)

// ownerCheckEvery is how soon an idle server takes over a directory whose owner has gone.
const ownerCheckEvery = 2 * time.Second

// Serve runs until its input or ctx ends. It starts even if the store cannot be
// reached: that fails a call, and the next one tries again.
func Serve(ctx context.Context, in io.Reader, out io.Writer, config owner.Config, options mcpserver.Options) error {
	ctx, cancel := context.WithCancel(ctx)
	var connecting sync.Mutex
	var memory owner.Memory
	reach := func(context.Context) (_ mcpserver.Memory, err error) {
		connecting.Lock()
		defer connecting.Unlock()
		if memory == nil {
			memory, err = owner.Connect(ctx, config)
		}
		return memory, err
	}
	var owning sync.WaitGroup
	if config.Server == "" {
		owning.Go(func() { keepOwned(ctx, reach, options.Logger) })
	}
	err := mcpserver.Serve(ctx, in, out, reach, options)
	if err != nil {
		err = fmt.Errorf("the MCP connection failed: %w", err)
	}
	cancel()
	owning.Wait()
	if memory != nil {
		err = errors.Join(err, memory.Close())
	}
	return err
}

// keepOwned sees that some process has the directory, and so admits what hooks
// spool and embeds it, while the agent makes no call. Any call finds or becomes the owner.
func keepOwned(ctx context.Context, reach func(context.Context) (mcpserver.Memory, error), logger *slog.Logger) {
	for {
		memory, err := reach(ctx)
		if err == nil {
			_, err = memory.Plugins(ctx)
		}
		pause := ownerCheckEvery
		if err != nil && ctx.Err() == nil {
			logger.Warn("cannot reach the memory", "error", err)
			pause = time.Minute
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
