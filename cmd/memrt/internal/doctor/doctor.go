// Package doctor tries what an agent's settings hold, as the agent would.
//
// It imports hosts, hook, hookclient, the spool and the runtime's public packages.
package doctor

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/hookclient"
	"github.com/memrt/memrt/cmd/memrt/internal/hosts"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
)

const (
	// checkTimeout bounds one step of a check, which may have to compile the plugins.
	checkTimeout  = time.Minute
	maxReplyBytes = 8 << 20
)

// Settings checks that a host's settings hold all that 'memrt connect' writes.
func Settings(host hosts.Host, installed hosts.Installed) error {
	missing := slices.DeleteFunc(slices.Clone(host.HookEvents), func(event string) bool { return installed.Hooks[event] != "" })
	switch remedy := "run 'memrt connect " + host.Name + "'"; {
	case installed.Server == nil:
		return errors.New("they have no MCP server of memrt: " + remedy)
	case len(missing) > 0:
		return fmt.Errorf("they have no hook of memrt for %s: %s", strings.Join(missing, ", "), remedy)
	case installed.HooksDisabled:
		return errors.New("disableAllHooks is set, so nothing is captured: remove it")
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

// RoundTrip has the installed hooks capture a failure, and deliver it to another session.
// If it is not delivered, troubles words what the hooks have reported.
func RoundTrip(ctx context.Context, hooks map[string]string, troubles func(*capture.HookStatus) []string) error {
	data, err := os.MkdirTemp("", "memrt-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	word := "probe" + strings.ToLower(rand.Text()[:8])
	var answer []byte
	for _, event := range []map[string]any{
		{"hook_event_name": "PostToolUseFailure", "session_id": "first", "tool_use_id": "1", "tool_name": "Bash",
			"tool_input": map[string]string{"command": "make migrate"}, "error": "the migration failed on the table " + word},
		{"hook_event_name": "Stop", "session_id": "first", "last_assistant_message": "The migration failed because the table " + word + " is locked."},
		{"hook_event_name": "UserPromptSubmit", "session_id": "second", "prompt": "Why has the migration failed on the locked table?"},
	} {
		event["cwd"] = data
		if answer, err = runInstalledHook(ctx, hooks, event, data); err != nil {
			return err
		}
	}
	var reply struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}
	if json.Unmarshal(answer, &reply) == nil && strings.Contains(reply.HookSpecificOutput.AdditionalContext, word) {
		return nil
	}
	return errors.New(strings.Join(append([]string{"what one session captured was not delivered to the next"},
		troubles(spool.In(data).Status())...), "; "))
}

// runInstalledHook adds a --data of its own to the command, which outranks any before it.
func runInstalledHook(ctx context.Context, hooks map[string]string, event map[string]any, data string) ([]byte, error) {
	name := fmt.Sprint(event["hook_event_name"])
	if hooks[name] == "" {
		return nil, fmt.Errorf("there is no hook for %s", name)
	}
	input, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	cmd, stderr := probeCommand(ctx, "/bin/sh", "-c", hooks[name]+" "+hosts.Quote("--data", data, "--wait", (checkTimeout/2).String()))
	cmd.Stdin = bytes.NewReader(input)
	answer, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the hook for %s ended with %w (%.200s): run 'memrt connect' again", name, err, strings.TrimSpace(stderr.String()))
	}
	return answer, nil
}

func probeCommand(ctx context.Context, words ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, stderr := exec.CommandContext(ctx, words[0], words[1:]...), new(bytes.Buffer)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "MEMRT_AUTOSTART=0"), stderr, time.Second
	return cmd, stderr
}

// ListTools counts the tools of an MCP server on stdio. It speaks plain JSON-RPC, so
// that a fault in the SDK cannot cancel out.
func ListTools(ctx context.Context, server []string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	cmd, stderr := probeCommand(ctx, server...)
	requests, inErr := cmd.StdinPipe()
	replies, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return 0, fmt.Errorf("%w: run 'memrt connect' again", err)
	}
	tools, err := askForTools(requests, json.NewDecoder(io.LimitReader(replies, maxReplyBytes)))
	requests.Close()
	_ = cmd.Wait() // Its answers are what is checked.
	if err != nil {
		return 0, fmt.Errorf("%w (%.200s)", err, strings.Join(strings.Fields(stderr.String()), " "))
	}
	return tools, nil
}

func askForTools(requests io.Writer, replies *json.Decoder) (int, error) {
	var reply struct {
		ID     int
		Method string
		Result struct{ Tools []struct{} }
		Error  *struct{ Message string }
	}
	for i, step := range []struct{ method, lines string }{
		{"initialize", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"memrt-doctor","version":"1"}}}`},
		{"tools/list", `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`},
	} {
		_, err := fmt.Fprintln(requests, step.lines)
		for err == nil && (reply.ID != i+1 || reply.Method != "") {
			reply.ID, reply.Method = 0, ""
			err = replies.Decode(&reply)
		}
		if err != nil {
			return 0, fmt.Errorf("the server did not answer %s in JSON-RPC: %w", step.method, err)
		}
		if reply.Error != nil {
			return 0, fmt.Errorf("the server refused %s: %s", step.method, reply.Error.Message)
		}
	}
	if len(reply.Result.Tools) == 0 {
		return 0, errors.New("the server offers no tools")
	}
	return len(reply.Result.Tools), nil
}
