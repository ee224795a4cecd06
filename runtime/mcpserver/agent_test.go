package mcpserver_test

import (
	"context"
	"encoding/json"
	"net"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/mcpserver"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T) *runtime.Store {
	store, err := runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	return store
}

// agent is a client that holds each result to its tool's output schema, and sees
// that hooks would skip it whatever the server is named.
type agent struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, transport mcp.Transport) agent {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	check(t, err)
	t.Cleanup(func() { session.Close() })
	return agent{session, t}
}

func onStreams(t *testing.T, reach func(context.Context) (mcpserver.Memory, error), options mcpserver.Options) agent {
	ours, theirs := net.Pipe()
	served := make(chan error, 1)
	go func() {
		defer theirs.Close()
		served <- mcpserver.Serve(t.Context(), theirs, theirs, reach, options)
	}()
	t.Cleanup(func() { check(t, <-served) })
	return connect(t, &mcp.IOTransport{Reader: ours, Writer: ours})
}

func inProject(t *testing.T, store *runtime.Store, project string, plugins ...string) agent {
	return onStore(t, store, mcpserver.Options{Project: project, Plugins: plugins})
}

func onStore(t *testing.T, store *runtime.Store, options mcpserver.Options) agent {
	return onStreams(t, func(context.Context) (mcpserver.Memory, error) { return store, nil }, options)
}

func (a agent) tools() map[string]*mcp.Tool {
	a.t.Helper()
	listed, err := a.ListTools(a.t.Context(), nil)
	check(a.t, err)
	tools := map[string]*mcp.Tool{}
	for _, tool := range listed.Tools {
		tools[tool.Name] = tool
	}
	return tools
}

// try takes JSON in which each ? is one of the ids.
func (a agent) try(tool, arguments string, ids []string) (*mcp.CallToolResult, answer) {
	a.t.Helper()
	for _, id := range ids {
		arguments = strings.Replace(arguments, "?", `"`+id+`"`, 1)
	}
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	check(a.t, err)
	return result, answer{a.t, result.Content[0].(*mcp.TextContent).Text}
}

func (a agent) call(tool, arguments string, ids ...string) answer {
	a.t.Helper()
	result, said := a.try(tool, arguments, ids)
	if result.IsError {
		a.t.Fatalf("%s %s: %s", tool, arguments, said.text)
	}
	reported, err := json.Marshal(result.Content)
	check(a.t, err)
	for _, spelling := range []string{"mcp__brain__", "mcp_brain_", "MCP:", ""} {
		if call := (capture.Observation{Kind: capture.ToolCall, Tool: spelling + tool, Output: reported}); !call.IsOwnCall() {
			a.t.Errorf("a hook would record %s", call.Tool)
		}
	}
	output := a.tools()[tool].OutputSchema
	if output == nil {
		if result.StructuredContent != nil || len(result.Content) != 1 {
			a.t.Errorf("%s answers twice: %+v", tool, result)
		}
		return said
	}
	var schema jsonschema.Schema
	declared, err := json.Marshal(output)
	check(a.t, err)
	check(a.t, json.Unmarshal(declared, &schema))
	resolved, err := schema.Resolve(nil)
	check(a.t, err)
	check(a.t, resolved.Validate(result.StructuredContent))
	return said
}

func (a agent) refused(tool, arguments string, ids ...string) answer {
	a.t.Helper()
	result, said := a.try(tool, arguments, ids)
	if !result.IsError {
		a.t.Fatalf("%s took %s: %s", tool, arguments, said.text)
	}
	return said
}

type answer struct {
	t    *testing.T
	text string
}

func (a answer) has(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if !strings.Contains(a.text, part) {
			a.t.Errorf("no %s in %s", part, a.text)
		}
	}
	return a
}

func (a answer) omits(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if strings.Contains(a.text, part) {
			a.t.Errorf("%s is in %s", part, a.text)
		}
	}
	return a
}

func (a answer) field(name string) string {
	var fields map[string]any
	check(a.t, json.Unmarshal([]byte(a.text), &fields))
	return fields[name].(string)
}
