package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/sdk/abi"
)

// querySeparator stands between the plugin and the query in a tool's name, and in
// no other tool's. The name begins with "memrt_", by which hooks know to skip it.
const querySeparator = "__"

// plainName is what every host takes as the name of a tool or an argument.
var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`) })

// pluginTools holds what is on offer, by plugin.
type pluginTools struct {
	mu      sync.Mutex
	offered map[string]offeredPlugin
}

type offeredPlugin struct {
	hash  string
	tools []string
}

// withPlugins brings the plugins' tools up to date before they are listed or called.
// If the memory is out of reach the other tools are still listed, and say why when called.
func (o *offer) withPlugins(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		called, _ := request.GetParams().(*mcp.CallToolParamsRaw)
		if method == "tools/list" || called != nil && strings.Contains(called.Name, querySeparator) {
			if err := o.followPlugins(ctx); err != nil && called != nil {
				return nil, err
			} else if err != nil {
				o.Logger.Warn("cannot list the plugins' tools", "error", err)
			}
		}
		return next(ctx, method, request)
	}
}

// followPlugins adds and removes tools as their plugins have come, changed and gone.
func (o *offer) followPlugins(ctx context.Context) error {
	memory, err := o.reach(ctx)
	if err != nil {
		return err
	}
	o.plugins.mu.Lock()
	defer o.plugins.mu.Unlock()
	installed, err := memory.Plugins(ctx)
	if err != nil {
		return err
	}
	for _, name := range o.Plugins {
		var now offeredPlugin
		if i := slices.IndexFunc(installed, func(p runtime.Plugin) bool { return p.Name == name }); i >= 0 {
			now.hash = installed[i].Hash
		}
		before := o.plugins.offered[name]
		if now.hash == before.hash {
			continue
		}
		if now.tools, err = o.addQueries(ctx, memory, name); err != nil {
			return err
		}
		o.server.RemoveTools(slices.DeleteFunc(before.tools, func(tool string) bool { return slices.Contains(now.tools, tool) })...)
		o.plugins.offered[name] = now
	}
	return nil
}

// addQueries offers nothing of a plugin that is gone, or that the caller may not look into.
func (o *offer) addQueries(ctx context.Context, memory Memory, plugin string) (names []string, _ error) {
	inspection, err := memory.Inspect(ctx, runtime.ProjectionRequest{Tenant: o.Tenant, Plugin: plugin})
	if errors.Is(err, runtime.ErrNotFound) || errors.Is(err, runtime.ErrForbidden) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, query := range inspection.Manifest.Queries {
		t, err := queryTool(plugin, query)
		if err != nil {
			o.Logger.Warn("a query is not offered", "plugin", plugin, "query", query.Name, "error", err)
			continue
		}
		if o.Core {
			t = t.answeringOnce()
		}
		o.add(t)
		names = append(names, t.Name)
	}
	return names, nil
}

type queryResult struct {
	quoted
	coverage
	Result json.RawMessage `json:"result,omitempty"`
}

// queryTool leaves the check of the arguments to the runtime.
func queryTool(plugin string, query abi.Query) (tool, error) {
	input := new(jsonschema.Schema)
	if err := json.Unmarshal(plainjson.Of(cmp.Or(query.Arguments, new(abi.Schema))), input); err != nil {
		return tool{}, err
	}
	input.Type, input.Types = "object", nil
	toolName := "memrt_" + plugin + querySeparator + query.Name
	for _, name := range append(slices.Sorted(maps.Keys(input.Properties)), toolName) {
		if !plainName().MatchString(name) {
			return tool{}, fmt.Errorf("hosts refuse the name %q: it may have at most 64 letters, digits, _ and -", name)
		}
	}
	output := opened(schemaOf[queryResult]())
	if query.Result != nil {
		// It stays any JSON: nothing holds a plugin to the shape that it declares, and clients would refuse the answer.
		shape, _ := json.Marshal(query.Result)
		output.Properties["result"].Description = "The plugin declares this schema: " + string(shape)
	}
	return tool{
		Tool: &mcp.Tool{
			Name:        toolName,
			Description: strings.TrimSpace(fmt.Sprintf("%s This is the query %s of the plugin %s, over all projects.", query.Description, query.Name, plugin)),
			InputSchema: portable(input), OutputSchema: output, Annotations: reads.hints(),
		},
		run: func(ctx context.Context, c call, arguments json.RawMessage) (any, error) {
			answer, err := c.Query(ctx, runtime.QueryRequest{Tenant: c.Tenant, Plugin: plugin, Query: query.Name, Arguments: asDeclared(arguments, input)})
			return queryResult{asEvidence, coverage{answer.Status, answer.Reason}, answer.Result}, err
		},
	}, nil
}
