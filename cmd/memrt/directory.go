package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/access"
	"github.com/memrt/memrt/runtime"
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

// existingMemory is memory for a command whose success on a mistyped, and so
// empty, directory would mislead.
func (a *app) existingMemory(ctx context.Context) (access.Memory, error) {
	if _, err := os.Stat(filepath.Join(a.data, logName)); a.server == "" && errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no store in %s: check --data", a.data)
	}
	return a.memory(ctx)
}
