// Package plugintest builds plugins for this module's own tests, makes their events
// and random histories, and has the slow, obvious models of the graph and of claims.
//
// Only tests import it. It may import runtime/event.
package plugintest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var builds sync.Map

// CacheHome is an XDG_CACHE_HOME for the tests that run the binary. They share it,
// since compiling the built-in plugins takes longer than most of them do.
func CacheHome() string {
	return filepath.Join(os.TempDir(), fmt.Sprint("memrt-test-home-", os.Getuid()))
}

// Build compiles the plugin in a directory, with its variable main.variant set
// unless variant is empty. Each is built once in a test binary.
func Build(t testing.TB, dir, variant string) []byte {
	t.Helper()
	once, _ := builds.LoadOrStore([2]string{dir, variant}, sync.OnceValues(func() ([]byte, error) { return build(dir, variant) }))
	wasm, err := once.(func() ([]byte, error))()
	if err != nil {
		t.Fatal(err)
	}
	return wasm
}

func build(dir, variant string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "memrt-plugin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "plugin.wasm")
	args := []string{"build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", output}
	if variant != "" {
		args = append(args, "-ldflags=-X main.variant="+variant)
	}
	cmd := exec.Command("go", append(args, ".")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	if printed, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build %s: %w\n%s", dir, err, printed)
	}
	return os.ReadFile(output)
}
