package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// memory connects on first use. The connection is closed when the command ends.
func (a *app) memory(ctx context.Context) (owner.Memory, error) {
	return a.connect(ctx, owner.Config{
		Server: a.server, Token: a.token, CAFile: a.caFile,
		Store:   runtime.Options{Dir: a.data, Lazy: true, Wait: a.wait, Logger: slog.New(notices{app: a})},
		Waiting: a.waiting,
	})
}

func (a *app) connect(ctx context.Context, config owner.Config) (owner.Memory, error) {
	if a.connected != nil {
		return a.connected, nil
	}
	if config.Server == "" {
		if err := a.asOwner(&config.Store); err != nil {
			return nil, err
		}
	}
	memory, err := owner.Connect(ctx, config)
	if err == nil {
		a.connected = memory
	}
	return memory, err
}

func (a *app) disconnect() error {
	if a.models != nil {
		defer a.models.Close()
	}
	if a.connected == nil {
		return nil
	}
	if err := a.connected.Close(); err != nil {
		return fmt.Errorf("cannot close the store: %w", err)
	}
	return nil
}

func (a *app) waiting(reason string) { a.notes.labelled(dim("waiting:"), reason) }

// call runs one method of the memory, such as owner.Memory.Recall, and shows
// its progress if it takes long.
func call[Request, Result any](
	ctx context.Context, a *app,
	method func(owner.Memory, context.Context, Request) (Result, error), request Request,
) (result Result, err error) {
	memory, err := a.memory(ctx)
	if err != nil {
		return result, err
	}
	defer a.showProgress(ctx, memory.Activity)()
	return method(memory, ctx, request)
}

// list is call for a method that takes no request.
func list[Result any](ctx context.Context, a *app, method func(owner.Memory, context.Context) (Result, error)) (Result, error) {
	return call(ctx, a, func(memory owner.Memory, ctx context.Context, _ struct{}) (Result, error) {
		return method(memory, ctx)
	}, struct{}{})
}

// place names the store for people.
func (a *app) place() string {
	if server, err := url.Parse(a.server); a.server != "" && err == nil {
		return server.Redacted()
	}
	return cmp.Or(a.server, a.data)
}
