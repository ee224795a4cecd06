package mcpserver_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime/mcpserver"
)

// refusals lists what the API of Gemini, OpenAI or Anthropic would refuse in a schema.
func refusals(path string, value any) (found []string) {
	schema, _ := value.(map[string]any)
	keywords := map[string][]string{
		"string": {"enum", "format"}, "integer": {"minimum", "maximum"}, "number": {"minimum", "maximum"}, "boolean": {},
		"array": {"items", "minItems", "maxItems"}, "object": {"properties", "required"},
	}
	name, _ := schema["type"].(string)
	allowed, typed := keywords[name]
	if !typed {
		return []string{path + " has not one type"}
	}
	for keyword := range schema {
		if keyword != "type" && keyword != "description" && !slices.Contains(allowed, keyword) {
			found = append(found, path+" has "+keyword)
		}
	}
	properties, hasProperties := schema["properties"].(map[string]any)
	values, _ := schema["enum"].([]any)
	switch {
	case name == "array":
		found = append(found, refusals(path+"[]", schema["items"])...)
	case name == "object" && !hasProperties:
		found = append(found, path+" has no properties")
	case slices.Contains(values, ""):
		found = append(found, path+" has an empty value in its enum")
	}
	for key, property := range properties {
		found = append(found, refusals(path+"."+key, property)...)
	}
	return found
}

func TestEveryHostTakesEverySchema(t *testing.T) {
	store := openStore(t)
	installed, err := store.Plugins(t.Context())
	check(t, err)
	var plugins []string
	for _, plugin := range installed {
		plugins = append(plugins, plugin.Name)
	}
	for _, core := range []bool{false, true} {
		tools := onStore(t, store, mcpserver.Options{Core: core, Plugins: plugins}).tools()
		if tools["memrt_graph__expand"] == nil {
			t.Errorf("the plugins' tools are not among %q", slices.Sorted(maps.Keys(tools)))
		}
		for name, tool := range tools {
			for _, refusal := range refusals(name, tool.InputSchema) {
				t.Error(refusal)
			}
		}
	}
}

func TestArgumentsMayComeAsStrings(t *testing.T) {
	a := inProject(t, openStore(t), "shop", "graph")
	cart := a.call("prime_add_node", `{"type": "service", "properties": "{\"name\": \"cart\", \"badge\": 9007199254740993, \"port\": \"80\"}"}`)
	a.call("prime_add_node", `"{\"type\": \"service\", \"properties\": {\"name\": \"cart two\"}}"`)
	a.call("prime_embed", `{"id": ?, "vector": "[1, \"0.5\", 0]"}`, cart.field("entity_id"))
	a.call("prime_recall", `{"text": "cart", "filters": "{\"project\": \"shop\"}", "min_relevance": "0.0", "depth": "", "max_tokens": "null"}`).has("cart two")
	a.call("prime_history", `{"entity_id": ?}`, cart.field("entity_id")).has(`{"name":"cart","badge":9007199254740993,"port":"80"}`)
	for _, limit := range []string{`"1"`, `" 1.0 "`} {
		var found struct{ Hits []any }
		check(t, json.Unmarshal([]byte(a.call("prime_recall", `{"text": "cart", "top_k": `+limit+`}`).text), &found))
		if len(found.Hits) != 1 {
			t.Errorf("top_k %s gave %d hits", limit, len(found.Hits))
		}
	}
	a.call("prime_context", `{"query": "cart", "include_index": "false"}`).has(`"index":""`)
	decision := a.call("memrt_decide", `{"action": "keep it", "memory_event_ids": "[\"`+cart.field("node_id")+`\"]"}`).field("id")
	a.call("memrt_why", `{"id": ?, "limit": "5"}`, decision).has(`"memory_count":1`)
	a.call("memrt_graph__neighbors", `{"id": ?, "depth": "2", "limit": ""}`, cart.field("entity_id")).has(`"status":"ok"`)

	// Text stays text, and a value may be anything.
	for given, stored := range map[string]string{`"5"`: `"5"`, `"[1]"`: `"[1]"`, `5`: `5`, `{"b": [true], "a": 1}`: `{"b":[true],"a":1}`} {
		fact := a.call("memrt_observe", `{"entity_id": "user:42", "key": "k", "value": `+given+`}`).field("id")
		a.call("memrt_expand", `{"id": ?}`, fact).has(`"value":` + stored)
	}
	for _, wrong := range []string{`"five"`, `"5.5"`, `"[5]"`, `"true"`} {
		a.refused("prime_recall", `{"text": "cart", "top_k": `+wrong+`}`).has("top_k")
	}
}
