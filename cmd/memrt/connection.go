package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/settings"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// memory connects on first use. The connection is closed when the command ends.
func (a *app) memory(ctx context.Context) (owner.Memory, error) {
	return a.connect(ctx, runtime.Options{Lazy: true, Logger: slog.New(notices{app: a})})
}

func (a *app) connect(ctx context.Context, store runtime.Options) (owner.Memory, error) {
	if a.connected != nil {
		return a.connected, nil
	}
	config, err := a.ownerConfig(store)
	if err == nil {
		a.connected, err = owner.Connect(ctx, config)
	}
	return a.connected, err
}

// ownerConfig says where the memory is, and how to open it if no process has. The
// settings of serve that are the store's hold then too, since others' writes may come this way.
func (a *app) ownerConfig(store runtime.Options) (owner.Config, error) {
	store.Dir, store.Wait = a.data, a.wait
	config := owner.Config{Server: a.server, Token: a.token, CAFile: a.caFile, Store: store, Waiting: a.waiting}
	if a.server != "" {
		return config, nil
	}
	flags := pflag.NewFlagSet(settings.ServeTable, pflag.ContinueOnError)
	addStoreFlags(flags, &config.Store)
	for _, setting := range a.settings {
		if err := setting.Apply(flags); err != nil {
			return config, err
		}
	}
	err := a.addModels(&config.Store)
	return config, err
}

// withMemory runs work on the memory, and shows its progress if it takes long.
func withMemory[Result any](ctx context.Context, a *app, work func(context.Context, owner.Memory) (Result, error)) (result Result, err error) {
	memory, err := a.memory(ctx)
	if err != nil {
		return result, err
	}
	defer a.showProgress(ctx, memory.Activity)()
	return work(ctx, memory)
}

// method is one of the memory's, such as owner.Memory.Recall.
type method[Request, Result any] = func(owner.Memory, context.Context, Request) (Result, error)

// call runs one method of the memory.
func call[Request, Result any](ctx context.Context, a *app, m method[Request, Result], request Request) (Result, error) {
	return withMemory(ctx, a, func(ctx context.Context, memory owner.Memory) (Result, error) { return m(memory, ctx, request) })
}

// list is call for a method that takes no request.
func list[Result any](ctx context.Context, a *app, m func(owner.Memory, context.Context) (Result, error)) (Result, error) {
	return withMemory(ctx, a, func(ctx context.Context, memory owner.Memory) (Result, error) { return m(memory, ctx) })
}

// show calls a method and prints its result, which is all that most commands do.
func show[Request, Result any](ctx context.Context, a *app, m method[Request, Result], request Request, readable func(*printer, Result)) error {
	result, err := call(ctx, a, m, request)
	if err != nil {
		return err
	}
	return a.print(result, func(p *printer) { readable(p, result) })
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

// place names the store for people.
func (a *app) place() string {
	if server, err := url.Parse(a.server); a.server != "" && err == nil {
		return server.Redacted()
	}
	return cmp.Or(a.server, a.data)
}

// needDirectory refuses a call that works on the whole of a data directory, and
// would not reach what the user may mean.
func (a *app) needDirectory(cmd *cobra.Command) error {
	switch {
	case a.server != "":
		return usagef("%s works on a data directory, not through a daemon: give --data", cmd.Name())
	case a.tenant != "":
		return usagef("%s works on every tenant, and takes no --tenant", cmd.Name())
	}
	return nil
}

func (a *app) explainOwned(err error) error {
	if errors.Is(err, runtime.ErrOwned) {
		return fmt.Errorf("another memrt process has the store in %s open: stop it first", a.data)
	}
	return err
}

// logName is the entry of a data directory that makes it a store.
const logName = "log"

// needStore refuses a call whose success on a mistyped, and so empty, directory
// would mislead. What hooks have spooled is a store too.
func (a *app) needStore() error {
	_, logErr := os.Stat(filepath.Join(a.data, logName))
	_, spoolErr := os.Stat(a.hookTarget().Spool().Dir())
	if a.server == "" && errors.Is(logErr, os.ErrNotExist) && errors.Is(spoolErr, os.ErrNotExist) {
		return fmt.Errorf("there is no store in %s: check --data", a.data)
	}
	return nil
}

func (a *app) existingMemory(ctx context.Context) (owner.Memory, error) {
	if err := a.needStore(); err != nil {
		return nil, err
	}
	return a.memory(ctx)
}

// warnOfNoStore keeps the empty answer of a mistyped directory from passing for the memory's.
func (a *app) warnOfNoStore() {
	if a.needStore() != nil {
		a.warn(fmt.Sprintf("there was no store in %s, so this is a new and empty one", a.data))
	}
}
