package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestHTTPFromCurlAndPython(t *testing.T) {
	install(t)
	serve(t)
	secret, err := exec.CommandContext(t.Context(), "memrt", "token", "create", "example", "--data", os.Getenv("MEMRT_DATA")).Output()
	must(t, err)
	for tool, example := range map[string]step{
		"curl":    {"sh curl.sh", []string{`"id":"m1"`, `"hits":[{"id":"m1"…Deploys are frozen on Fridays`}},
		"python3": {"python3 client.py", []string{"now: detailed", "then: concise"}},
	} {
		t.Run(tool, func(t *testing.T) {
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(err)
			}
			t.Setenv("MEMRT_TOKEN", "")
			step{example.command + " || exit 1 # fails", []string{"this store needs a token"}}.run(t, "http")
			t.Setenv("MEMRT_TOKEN", strings.TrimSpace(string(secret)))
			example.run(t, "http")
		})
	}
}

func TestLibraryInAnotherModule(t *testing.T) {
	dir := t.TempDir()
	clone, err := filepath.Abs("..")
	must(t, err)
	t.Setenv("CLONE", clone)
	t.Setenv("GOWORK", "off")
	for _, s := range []step{
		// With the clone's checksums, the modules that are at hand are enough.
		{command: `cp "$CLONE/examples/library/main.go" "$CLONE/go.sum" . && go mod init example.com/agent`},
		{command: `go mod edit -require=github.com/memrt/memrt@v0.0.0 -replace=github.com/memrt/memrt="$CLONE" && go build -mod=mod`},
		{command: `./agent "Deploys are frozen on Fridays" deploys`},
		{`./agent "Lunch is at noon" "when are deploys frozen?"`, []string{"1: Deploys are frozen on Fridays"}},
	} {
		s.run(t, dir)
	}
}
