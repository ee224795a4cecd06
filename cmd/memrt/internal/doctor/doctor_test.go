package doctor

import (
	"context"
	"encoding/json"
	"net"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memrt/memrt/cmd/memrt/internal/hosts"
)

func TestTheDoctorListsTheToolsOfTheOfficialServer(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "peer"}, nil)
	for _, name := range []string{"one", "two"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return nil, nil, nil
		})
	}
	ours, theirs := net.Pipe()
	defer ours.Close()
	if _, err := server.Connect(t.Context(), &mcp.IOTransport{Reader: theirs, Writer: theirs}, nil); err != nil {
		t.Fatal(err)
	}
	if tools, err := askForTools(ours, json.NewDecoder(ours)); tools != 2 || err != nil {
		t.Errorf("got %d tools, and %v", tools, err)
	}
}

func TestTheDoctorFailsAServerThatLogsToStdout(t *testing.T) {
	if _, err := ListTools(t.Context(), hosts.Process{Words: []string{"/bin/sh", "-c", "read request; echo starting up"}}); err == nil || !strings.Contains(err.Error(), "JSON-RPC") {
		t.Errorf("got %v", err)
	}
}
