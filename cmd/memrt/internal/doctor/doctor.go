// Package doctor tries what an agent's settings hold, as the agent would.
//
// It imports hosts, hook, hookclient, the spool and the runtime's public packages.
package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/hookclient"
	"github.com/memrt/memrt/cmd/memrt/internal/hosts"
	"github.com/memrt/memrt/runtime"
)

// checkTimeout bounds one step of a check, which may have to compile the plugins.
const checkTimeout = time.Minute

// Settings checks that a host's settings hold all that 'memrt connect' writes.
func Settings(host hosts.Host, installed hosts.Installed) error {
	missing := slices.DeleteFunc(slices.Clone(host.HookEvents), func(event string) bool { return installed.Hooks[event] != "" })
	switch remedy := "run 'memrt connect " + host.Name + "'"; {
	case installed.Server == nil:
		return errors.New("they have no MCP server of memrt: " + remedy)
	case len(missing) > 0:
		return fmt.Errorf("they have no hook of memrt for %s: %s", strings.Join(missing, ", "), remedy)
	case installed.DisabledBy != "":
		return errors.New("they have " + installed.DisabledBy + ", so nothing is captured: remove it")
	}
	return nil
}

// Status asks the memory that a hook writes to how it is.
func Status(ctx context.Context, target hook.Target) (runtime.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	memory, err := hookclient.Reach(ctx, target, checkTimeout/4)
	if err != nil {
		return runtime.Status{}, err
	}
	status, err := memory.Status(ctx, runtime.StatusRequest{Tenant: target.Tenant})
	return status, errors.Join(err, memory.Close())
}

func probeCommand(ctx context.Context, env []string, words ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, stderr := exec.CommandContext(ctx, words[0], words[1:]...), new(bytes.Buffer)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = slices.Concat(env, []string{"MEMRT_AUTOSTART=0"}), stderr, time.Second
	return cmd, stderr
}
