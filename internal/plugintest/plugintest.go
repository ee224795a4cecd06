// Package plugintest builds plugins and the binary for this module's own tests, and
// keeps them and their compiled code from one run to the next. All that it keeps is
// found by content, so nothing kept can hide a change. It also makes plugins' events
// and random histories, and has the slow, obvious models of the graph and of claims.
//
// Only tests import it. It may import runtime/event.
package plugintest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

var plugins sync.Map

// Build compiles the plugin in a directory, with its variable main.variant set
// unless variant is empty.
func Build(t testing.TB, dir, variant string) []byte {
	t.Helper()
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(packageDir, dir)
	}
	once, _ := plugins.LoadOrStore([2]string{dir, variant}, sync.OnceValues(func() ([]byte, error) {
		flags := []string{"-buildmode=c-shared", "-trimpath", "-buildvcs=false"}
		if variant != "" {
			flags = append(flags, "-ldflags=-X main.variant="+variant)
		}
		wasm, err := build(dir, flags, "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
		if err == nil {
			share(filepath.Dir(CacheDir()), fmt.Sprintf("%x", sha256.Sum256(wasm)))
		}
		return wasm, err
	}))
	wasm, err := once.(func() ([]byte, error))()
	if err != nil {
		t.Fatal(err)
	}
	return wasm
}

// Install puts the memrt binary at a path.
func Install(path string) error { return InstallProgram("cmd/memrt", path) }

// InstallProgram puts the program of one of this module's directories at a path.
func InstallProgram(dir, path string) error {
	binary, err := build(InModule(dir), nil)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, binary, 0o700)
}

// build always writes a program to the same file, since the go command links
// nothing when it finds the file up to date.
func build(dir string, flags []string, env ...string) ([]byte, error) {
	kept, err := keep(fmt.Sprintf("built-%.8x", sha256.Sum256(fmt.Append(nil, dir, flags))))
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(kept, "lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	output := filepath.Join(kept, "program")
	cmd := exec.Command("go", append([]string{"build", "-o", output}, flags...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	if printed, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build %s: %w\n%s", dir, err, printed)
	}
	return os.ReadFile(output)
}
