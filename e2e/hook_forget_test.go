package e2e_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
)

// work is a session whose every step has a word in it.
func (a agent) work(word string) {
	a.t.Helper()
	a.hook("UserPromptSubmit", fields{"prompt": "Mend the " + word + " importer"})
	a.hook("PostToolUse", fields{"tool_name": "Read", "tool_use_id": "read", "tool_input": fields{"file_path": filepath.Join(a.cwd, word, "main.go")},
		"tool_response": fields{"type": "text", "file": fields{"content": "package " + word}}})
	a.hook("Stop", fields{"last_assistant_message": "The " + word + " importer is mended."})
}

func TestForgettingLeavesNothingOfWhatHooksCaptured(t *testing.T) {
	a := newAgent(t).patient()
	a.cwd = filepath.Join(t.TempDir(), "skunkworks")
	must(t, os.MkdirAll(filepath.Join(a.cwd, ".git"), 0o700))
	a.work("quokka")
	a.run("decide", "ship it", "--recall", "quokka importer")
	if a.session = "second"; !strings.Contains(a.hook("SessionStart", fields{"source": "startup"}), "quokka") {
		t.Fatal("the second session was not told of the first")
	}
	a.work("wombat")
	if a.run("forget", "--session", "first"); a.onDisk("quokka") || !a.onDisk("wombat") || !a.onDisk("projects/skunkworks") {
		t.Error("forgetting a session should leave just the other, and its project")
	}
	if a.run("forget", "--all", "--tenant", "default"); a.onDisk("wombat") || a.onDisk("skunkworks") {
		t.Error("forgetting the tenant left a session, or the project's name")
	}
}

func TestForgettingOnAServerClearsTheOutbox(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	a, address := newAgent(t).patient(), free.Addr().String()
	must(t, free.Close())
	serve(t, filepath.Join(t.TempDir(), "remote"), "--listen", address)
	a.env = []string{"MEMRT_SERVER=" + address}
	a.say("quokka")
	for _, word := range []string{"first", "wombat"} {
		must(t, spool.For(a.data, address, "").Add("", &capture.Observation{ID: word, Kind: "refused", Session: word, Project: "shop", Text: word + " words"}))
	}
	if a.run("forget", "--session", "first"); a.onDisk("first words") || !a.onDisk("wombat") || !a.onDisk("projects/api") {
		t.Error("forgetting a session should leave just the other in the outbox")
	}
	if a.run("forget", "--all", "--tenant", "default"); a.onDisk("wombat") || a.onDisk("projects/api") {
		t.Error("forgetting the tenant left an observation, or the project's name")
	}
}
