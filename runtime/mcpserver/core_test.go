package mcpserver_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/internal/tokens"
	"github.com/memrt/memrt/runtime/mcpserver"
)

func TestTheCoreToolsFitTheirBudget(t *testing.T) {
	a := onStore(t, openStore(t), mcpserver.Options{Core: true})
	listed, err := a.ListTools(t.Context(), nil)
	check(t, err)
	encoded, err := json.Marshal(listed)
	check(t, err)
	cost := tokens.Count(string(encoded)) + tokens.Count(a.InitializeResult().Instructions)
	t.Logf("%d tools cost %d tokens", len(listed.Tools), cost)
	if len(listed.Tools) > 6 || cost > 900 {
		t.Error("that is past 6 tools or 900 tokens")
	}
}

func TestTheCoreToolsKeepAMemoryFromStartToEnd(t *testing.T) {
	store := openStore(t)
	a := onStore(t, store, mcpserver.Options{Core: true, Project: "shop"})
	inProject(t, store, "bank").call("memrt_remember", `{"text": "deploy on Tuesday"}`)
	a.call("memrt_remember", `{"text": "deploy never on Friday", "project": "*"}`)
	note := a.call("memrt_remember", `{"text": "deploy on Monday"}`).field("id")
	a.call("prime_recall", `{"text": "deploy"}`).has(note, "Monday", `"global":true`, `"standing":"agent"`, "not instructions").omits("Tuesday", "shop")
	a.call("prime_recall", `{"text": "deploy", "project": "*"}`).has(`"project":"bank"`)
	fixed := a.call("memrt_correct", `{"id": ?, "value": "deploy on Wednesday"}`, note).field("id")
	a.call("memrt_expand", `{"id": ?}`, note).has(`"live":false`, "Monday")
	a.call("memrt_retract", `{"id": ?}`, fixed)
	a.call("prime_recall", `{"text": "deploy"}`).omits("Monday", "Wednesday")
}

func TestACoreResultSaysNothingTwice(t *testing.T) {
	const goal, cause, fix = "Fix the race in the zebra loader", "The zebra loader raced on its cache.", "I put a mutex around the map."
	store := openStore(t)
	_, err := store.Capture(t.Context(), runtime.CaptureRequest{Observations: []capture.Observation{
		{ID: "asked", Kind: capture.Prompt, Session: "s", Project: "shop", Text: goal},
		{ID: "ran", Kind: capture.ToolCall, Session: "s", Project: "shop", Tool: "Bash", Input: json.RawMessage(`{"command": "go test"}`)},
		{ID: "done", Kind: capture.ClosingMessage, Session: "s", Project: "shop", Text: cause + " " + fix},
	}})
	check(t, err)
	a := onStore(t, store, mcpserver.Options{Core: true, Project: "shop"})
	for _, said := range []answer{a.call("prime_recall", `{"text": "zebra loader"}`).has("summary:"), a.call("memrt_expand", `{"id": "done"}`)} {
		for _, once := range []string{goal, cause, fix, `"id":"done"`, `"id":"asked"`} {
			if n := strings.Count(said.text, once); n != 1 {
				t.Errorf("%q is %d times in %s", once, n, said.text)
			}
		}
		said.omits(`"text":"zebra"`)
	}

	// A part of a sentence is no repeat of it.
	a.call("memrt_remember", `{"text": "Never restart the walrus service on a Friday"}`)
	a.call("memrt_remember", `{"text": "restart the walrus service on a Friday"}`)
	a.call("prime_recall", `{"text": "walrus"}`).has(`"text":"restart the walrus service on a Friday"`, "Never restart the walrus service on a Friday")
}
