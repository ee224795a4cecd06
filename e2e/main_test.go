// Package e2e_test drives the real binary as its users do: by the command line
// and the client. It imports the public packages and test support.
package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
)

var (
	binary      string
	environment []string
)

func TestMain(m *testing.M) {
	scratch, err := os.MkdirTemp("", "memrt-e2e")
	if err == nil {
		defer os.RemoveAll(scratch)
		err = install(scratch)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

// install builds the binary. It will run with the tests' compile cache, with
// no model, and with Go cut off from the network.
func install(dir string) error {
	binary = filepath.Join(dir, "memrt")
	if err := plugintest.Install(binary); err != nil {
		return err
	}
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		return fmt.Errorf("find the build cache: %w", err)
	}
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "MEMRT_") {
			environment = append(environment, variable)
		}
	}
	environment = append(environment,
		"MEMRT_EMBEDDER=none", "MEMRT_AUTOSTART=0", "MEMRT_DATA="+filepath.Join(dir, "data"),
		"XDG_CACHE_HOME="+plugintest.CacheHome(), "XDG_STATE_HOME="+filepath.Join(dir, "state"),
		"GOCACHE="+strings.TrimSpace(string(buildCache)), "GOPROXY=off", "GOWORK=off")
	// Compile the built-in plugins once, not in every daemon at the same time.
	warm := exec.Command(binary, "demo")
	warm.Env = slices.Concat(environment, []string{"MEMRT_WAIT=5m"})
	if printed, err := warm.CombinedOutput(); err != nil {
		return fmt.Errorf("run the demo: %w\n%s", err, printed)
	}
	return nil
}

// command returns a call of memrt that the end of the test kills.
func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), binary, append(args, "--json")...)
	cmd.Dir, cmd.Env = filepath.Dir(binary), environment
	return cmd
}

// memrt runs a command that must succeed, and decodes what it prints.
func memrt[Result any](t *testing.T, args ...string) (result Result) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := command(t, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("memrt %q: %v\n%s%s", args, err, stdout, &stderr)
	}
	must(t, json.Unmarshal(stdout, &result))
	return result
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
