package examples_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var update = flag.Bool("update", false, "rewrite the generated pages of docs/reference")

func TestReferenceIsCurrent(t *testing.T) {
	term := newTerminal(t)
	term.serve("memrt serve")
	var api openAPI
	term.get("/openapi.json", &api)
	for name, text := range map[string]string{
		"commands.md": commandsPage(commandTree(t)),
		"routes.md":   routesPage(api),
		"mcp.md":      toolsPage(term),
		"queries.md":  queriesPage(term),
	} {
		file, text := "../docs/reference/"+name, "<!-- Written by `make generate`. Do not edit. -->\n\n"+text
		if *update {
			must(t, os.WriteFile(file, []byte(text), 0o644))
		}
		if old, _ := os.ReadFile(file); string(old) != text {
			t.Errorf("docs/reference/%s is stale: run make generate", name)
		}
	}

	route := regexp.MustCompile(`^(?:[A-Z]+ )?(/api/v1/[^?]+)`)
	for _, p := range readPages(t) {
		for _, span := range p.spans() {
			if match := route.FindStringSubmatch(span); match != nil && api.Paths[match[1]] == nil {
				t.Errorf("%s: there is no route %s", p.path, match[1])
			}
		}
	}
}

// get decodes the daemon's answer on a route.
func (term *terminal) get(route string, answer any) {
	t := term.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+term.address+route, nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s", route, response.Status)
	}
	must(t, json.NewDecoder(response.Body).Decode(answer))
}

// commandsPage describes a flag that several commands share only once.
func commandsPage(root *command) string {
	commands := slices.DeleteFunc(root.leaves(), func(c *command) bool { return c.path[1] == "help" || c.path[1] == "completion" })
	uses, shared := map[commandFlag]int{}, []commandFlag{}
	for _, c := range commands {
		for _, f := range c.flags {
			uses[f]++
			if uses[f] == 4 {
				shared = append(shared, f)
			}
		}
	}
	page := "# Commands\n\n`memrt COMMAND --help` says more, and has examples. Every command takes these flags:\n" + flagList(root.flags, nil) +
		"\nWhere a flag below has no description, it is one of these:\n" + flagList(shared, nil)
	for _, c := range commands {
		page += fmt.Sprintf("\n## `%s`\n\n%s.\n%s", c.usage, c.summary, flagList(c.flags, shared))
	}
	return page
}

func flagList(flags, described []commandFlag) string {
	if len(flags) == 0 {
		return ""
	}
	list := "\n```text\n"
	for _, f := range flags {
		if slices.Contains(described, f) {
			list += f.spelling + "\n"
		} else {
			list += fmt.Sprintf("%-28s  %s\n", f.spelling, f.help)
		}
	}
	return list + "```\n"
}

// schema is the part of a JSON Schema that the pages show.
type schema struct {
	Ref        string `json:"$ref"`
	Properties map[string]json.RawMessage
	Required   []string
}

// fields lists an object's members, the required ones first and the others with a question mark.
func (s schema) fields() []string {
	fields := slices.Sorted(slices.Values(s.Required))
	for _, name := range s.names() {
		if !slices.Contains(s.Required, name) {
			fields = append(fields, name+"?")
		}
	}
	return fields
}

func (s schema) names() []string { return slices.Sorted(maps.Keys(s.Properties)) }

// braces shows the members of an object, or nothing if it has none.
func braces(members []string) string {
	if len(members) == 0 {
		return ""
	}
	return "`{" + strings.Join(members, ", ") + "}`"
}

type content struct {
	Content map[string]struct{ Schema schema }
}

type openAPI struct {
	Paths map[string]map[string]struct {
		Summary     string
		Needs       string `json:"x-memrt-needs"`
		Scoped      bool   `json:"x-memrt-scoped"`
		Parameters  []struct{ Name, In string }
		RequestBody content
		Responses   map[string]content
	}
	Components struct{ Schemas map[string]schema }
}

// body shows the members of a JSON body, or else its media type.
func (api openAPI) body(c content, members func(schema) []string) string {
	for mediaType, body := range c.Content {
		if body.Schema.Ref == "" {
			return mediaType
		}
		return braces(members(api.Components.Schemas[path.Base(body.Schema.Ref)]))
	}
	return ""
}

func routesPage(api openAPI) string {
	page := "# Routes\n\nThe daemon's `/openapi.json` describes each in full, and [Requests and errors](http.md) has what they share.\n" +
		"`?` marks an optional field. The right `store-admin` is that of a token made with `--all-tenants`, and † marks\n" +
		"the routes that a token bound to projects may call.\n"
	for _, route := range slices.Sorted(maps.Keys(api.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(api.Paths[route])) {
			operation := api.Paths[route][method]
			var parameters []string
			for _, p := range operation.Parameters {
				if p.In == "query" && p.Name != "tenant_id" {
					parameters = append(parameters, "`"+p.Name+"`")
				}
			}
			if operation.Scoped {
				operation.Needs += "†"
			}
			page += fmt.Sprintf("\n**`%s %s`** (%s) %s.\n\n", strings.ToUpper(method), route, operation.Needs, operation.Summary) +
				item("Parameters", strings.Join(parameters, ", ")) +
				item("Body", api.body(operation.RequestBody, schema.fields)) +
				item("Answer", api.body(operation.Responses["200"], schema.names))
		}
	}
	return page
}

func item(label, text string) string {
	if text == "" {
		return ""
	}
	return "- " + label + ": " + text + "\n"
}

func toolsPage(term *terminal) string {
	return "# MCP tools\n\nThe descriptions are those that the agent reads. `?` marks an optional argument, and\n" +
		"[Capture](capture.md#mcp) explains `project`.\n\n" +
		"## The core tools\n\n`memrt mcp --tools core` offers these, and `memrt connect` chooses them.\n\n" + toolsTable(term, "core") +
		"\n## All tools\n\n`memrt mcp` and a daemon's `/mcp` offer these.\n\n" + toolsTable(term, "all")
}

func toolsTable(term *terminal, set string) string {
	t := term.t
	session, err := mcp.NewClient(&mcp.Implementation{Name: "docs"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: term.command(binary(), "mcp", "--tools", set)}, nil)
	must(t, err)
	defer session.Close()
	page := "| Tool | Arguments | Description |\n|---|---|---|\n"
	for tool, err := range session.Tools(t.Context(), nil) {
		must(t, err)
		encoded, err := json.Marshal(tool.InputSchema)
		must(t, err)
		var arguments schema
		must(t, json.Unmarshal(encoded, &arguments))
		page += fmt.Sprintf("| `%s` | %s | %s |\n", tool.Name, braces(arguments.fields()), tool.Description)
	}
	return page
}

func queriesPage(term *terminal) string {
	var installed struct {
		Plugins []struct{ Name, Description string }
	}
	term.get("/api/v1/plugins", &installed)
	page := "# Queries of the built-in plugins\n\n`?` marks an optional argument. [Built-in plugins](builtin-plugins.md) has the rules behind the answers.\n"
	for _, plugin := range installed.Plugins {
		var inspected struct {
			Manifest struct {
				Queries []struct {
					Name, Description string
					Arguments, Result schema
				}
			}
		}
		term.get("/api/v1/plugins/"+plugin.Name, &inspected)
		page += fmt.Sprintf("\n## %s\n\n%s\n", plugin.Name, plugin.Description)
		for _, q := range inspected.Manifest.Queries {
			page += fmt.Sprintf("\n**`%s`** %s\n\n", q.Name, q.Description) +
				item("Arguments", braces(q.Arguments.fields())) + item("Result", braces(q.Result.names()))
		}
	}
	return page
}
