// Package examples_test runs every command of docs/plugins.md on the real
// binary, in a copy of the tickets example.
package examples_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
)

// step is a command of the guide, and the lines that it must print, in order.
// In those, "…" stands for anything.
type step struct {
	command string
	output  []string
}

func blocks(t *testing.T, language string) (found []string) {
	t.Helper()
	guide, err := os.ReadFile("../docs/plugins.md")
	must(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)\n```").FindAllSubmatch(guide, -1) {
		found = append(found, string(match[1]))
	}
	if len(found) == 0 {
		t.Fatalf("the guide has no %s block", language)
	}
	return found
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGuideCommands(t *testing.T) {
	var steps []step
	for line := range strings.SplitSeq(strings.Join(blocks(t, "console"), "\n"), "\n") {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			steps = append(steps, step{command: command})
		} else {
			last := &steps[len(steps)-1]
			last.output = append(last.output, line)
		}
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("tickets")))
	install(t)
	serve(t)
	// The example's own test reads a committed recording, which must stay true.
	step{command: "memrt contract record v1/testdata/events.jsonl --check -- go run writer/main.go"}.run(t, dir)
	for _, s := range steps {
		s.run(t, dir)
	}
}

func (s step) run(t *testing.T, dir string) {
	command := exec.CommandContext(t.Context(), "sh", "-c", s.command)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	t.Logf("$ %s\n%s", s.command, printed)
	if exit, ok := errors.AsType[*exec.ExitError](err); strings.HasSuffix(s.command, "# fails") {
		if !ok || exit.ExitCode() != 1 {
			t.Fatalf("got %v, want exit status 1", err)
		}
	} else {
		must(t, err)
	}
	for _, line := range s.output {
		at := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")).FindIndex(printed)
		if at == nil {
			t.Errorf("the guide shows %q, which was not printed", line)
			return
		}
		printed = printed[at[1]:]
	}
}

// install puts memrt on the PATH, and then cuts Go off from the network.
func install(t *testing.T) {
	bin := t.TempDir()
	if printed, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../cmd/memrt").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	buildCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	must(t, err)
	for name, value := range map[string]string{
		"PATH":    bin + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"GOCACHE": strings.TrimSpace(string(buildCache)), "GOPROXY": "off", "GOWORK": "off",
		"XDG_CACHE_HOME": plugintest.CacheHome(), "MEMRT_DATA": t.TempDir(), "MEMRT_EMBEDDER": "none", "MEMRT_AUTOSTART": "0",
		"MEMRT_CONFIG": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}

func serve(t *testing.T) {
	daemon := exec.CommandContext(t.Context(), "memrt", "serve", "--listen", "127.0.0.1:0", "--json")
	stdout, err := daemon.StdoutPipe()
	must(t, err)
	must(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() }) // The end of the test has killed it.
	var ready struct{ URL string }
	must(t, json.NewDecoder(stdout).Decode(&ready))
	t.Setenv("MEMRT_SERVER", ready.URL)
}

func TestGuideQuotesTheExample(t *testing.T) {
	var source string
	for _, path := range []string{"tickets/v1/main.go", "tickets/v1/main_test.go", "tickets/v2/main.go"} {
		content, err := os.ReadFile(path)
		must(t, err)
		source += string(content)
	}
	for _, block := range blocks(t, "go") {
		if !strings.Contains(source, block) {
			t.Errorf("this is not in the example:\n%s", block)
		}
	}
}
