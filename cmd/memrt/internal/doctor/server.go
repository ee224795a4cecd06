package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/memrt/memrt/cmd/memrt/internal/hosts"
)

const maxReplyBytes = 8 << 20

// Variables checks that those of some variables that are set here reach the MCP server.
func Variables(host hosts.Host, server hosts.Process, names []string) error {
	lost := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return os.Getenv(name) == "" || slices.ContainsFunc(server.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	})
	if len(lost) > 0 {
		return fmt.Errorf("%s does not pass on %s: run 'memrt connect %[1]s'", host.Name, strings.Join(lost, ", "))
	}
	return nil
}

// ListTools counts the tools of an MCP server on stdio. It speaks plain JSON-RPC, so
// that a fault in the SDK cannot cancel out.
func ListTools(ctx context.Context, server hosts.Process) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	cmd, stderr := probeCommand(ctx, server.Env, server.Words...)
	cmd.Dir = server.Dir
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
