package mcpserver

import (
	"context"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// rootsWait bounds the wait for a client that offers roots and never lists them.
	rootsWait = 2 * time.Second
	// retriedCallsFrom is the protocol version from which a server asks by having the call made again.
	retriedCallsFrom = "2026-07-28"
	rootsKey         = "roots"
)

// A Workspace tells the project of each call that names none, for a server whose
// client works in directories of the same machine.
type Workspace interface {
	// NeedsRoots reports whether to ask the client which directories it has open.
	NeedsRoots() bool
	// Project is given those, if the client has told any. A doubt, unless
	// empty, goes into the call's result as "warning".
	Project(roots []string, writes bool) (project, doubt string)
}

// rootsOf returns the directories that a client has open or, if that is how it
// must be asked, the result that has it call again with them.
//
//nolint:staticcheck // The protocol is giving roots up, but hosts that start a server elsewhere have nothing else.
func (o *offer) rootsOf(ctx context.Context, request *mcp.CallToolRequest) (dirs []string, asking *mcp.CallToolResult) {
	if o.Workspace == nil || !o.Workspace.NeedsRoots() {
		return nil, nil
	}
	if offered := request.ClientCapabilities(); offered == nil || offered.RootsV2 == nil {
		return nil, nil
	}
	listed, _ := request.Params.InputResponses[rootsKey].(*mcp.ListRootsResult)
	switch {
	case request.ProtocolVersion() < retriedCallsFrom:
		ctx, cancel := context.WithTimeout(ctx, rootsWait)
		defer cancel()
		var err error
		if listed, err = request.Session.ListRoots(ctx, nil); err != nil {
			o.Logger.Warn("the client did not list its roots", "error", err)
		}
	case request.Params.RequestState != rootsKey:
		return nil, &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{rootsKey: new(mcp.ListRootsParams)}, RequestState: rootsKey}
	}
	if listed == nil {
		return nil, nil
	}
	for _, root := range listed.Roots {
		if root == nil {
			continue
		}
		// A root is a file: URL, though some clients give a bare path.
		if u, err := url.Parse(root.URI); err == nil && (u.Scheme == "file" || u.Scheme == "") && u.Path != "" {
			dirs = append(dirs, u.Path)
		}
	}
	return dirs, nil
}
