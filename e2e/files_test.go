package e2e_test

import (
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
)

var finder = sync.OnceValues(func() (string, error) {
	path := filepath.Join(filepath.Dir(binary), "find")
	return path, plugintest.InstallProgram("runtime/internal/datatest/find", path)
})

// holds reports whether any name or file in a data directory has a text, once it is decoded.
func holds(t *testing.T, dir, text string) bool {
	t.Helper()
	program, err := finder()
	must(t, err)
	paths, err := exec.CommandContext(t.Context(), program, dir, text).CombinedOutput()
	if err != nil {
		t.Fatalf("search %s: %v: %s", dir, err, paths)
	}
	return len(paths) > 0
}
