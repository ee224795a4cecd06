package examples_test

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestHTTPFromCurlAndPython(t *testing.T) {
	t.Parallel()
	for tool, example := range map[string]step{
		"curl":    {"sh curl.sh", []string{`"id":"m1"`, `"hits":[{"id":"m1"…Deploys are frozen on Fridays`}},
		"python3": {"python3 client.py", []string{"now: detailed", "then: concise"}},
	} {
		t.Run(tool, func(t *testing.T) {
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(err)
			}
			term := newTerminal(t)
			term.serve("memrt serve")
			term.run(`secret=$(memrt token create example)`)
			term.run(`cd examples/http && export MEMRT_SERVER=http://127.0.0.1:7733`)
			term.run(example.command+" || false # fails", "this store needs a token")
			term.run("MEMRT_TOKEN=$secret "+example.command, example.output...)
		})
	}
}

func TestLibraryInAnotherModule(t *testing.T) {
	t.Parallel()
	clone, err := filepath.Abs("..")
	must(t, err)
	term := newTerminal(t)
	term.run("clone='" + clone + "' && mkdir ~/agent && cd ~/agent")
	// With the clone's requirements and checksums, the modules that are at hand are enough.
	term.run(`cp "$clone/examples/library/main.go" "$clone/go.mod" "$clone/go.sum" . && go mod edit -module=example.com/agent`)
	term.run(`go mod edit -require=github.com/memrt/memrt@v0.0.0 -replace=github.com/memrt/memrt="$clone" && go build -ldflags="-s -w"`)
	term.run(`./agent "Deploys are frozen on Fridays" deploys`)
	term.run(`./agent "Lunch is at noon" "when are deploys frozen?"`, "1: Deploys are frozen on Fridays")
}

// The tickets plugin's own test reads a committed recording, which must stay true.
func TestTicketsRecordingIsCurrent(t *testing.T) {
	t.Parallel()
	newTerminal(t).run("cd examples/tickets && memrt contract record v1/testdata/events.jsonl --check -- go run writer/main.go")
}
