package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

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

// What a command can say of itself in its Annotations.
const (
	// readsStore is for one that answers from what is stored.
	readsStore = "reads the store"
	// needsHooks is for one that must see what hooks have captured. Those of groupMemory always do.
	needsHooks = "needs what hooks have captured"
)

func annotations(names ...string) map[string]string {
	set := map[string]string{}
	for _, name := range names {
		set[name] = "yes"
	}
	return set
}

// warnOfNoStore keeps the empty answer of a mistyped directory from passing for the memory's.
func (a *app) warnOfNoStore(cmd *cobra.Command) {
	if cmd.Annotations[readsStore] != "" && a.needStore() != nil {
		a.warn(fmt.Sprintf("there was no store in %s, so this is a new and empty one", a.data))
	}
}
