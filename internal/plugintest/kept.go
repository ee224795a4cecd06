package plugintest

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

// unusedFor is how long something is kept after the last test that wanted it.
const unusedFor = 3 * 24 * time.Hour

// These are read before a test can change its directory or its environment.
var (
	packageDir = must(os.Getwd())
	userCache  = must(os.UserCacheDir())
)

// keep returns a directory that outlives the run, and removes those that have fallen out of use.
func keep(name string) (string, error) {
	root := filepath.Join(userCache, "memrt-test")
	dir := filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, time.Time{}, time.Now())); err != nil {
		return "", err
	}
	others, err := os.ReadDir(root)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(filepath.Join(root, other.Name())) // The next run tries again.
		}
	}
	return dir, err
}

// InModule returns the whole path of a file, given the path from the module's root.
func InModule(path string) string { return filepath.Join(moduleDir(), path) }

func moduleDir() string {
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "plugintest", "kept.go")); err == nil {
			return dir
		}
	}
	panic("plugintest: run the test in its package's directory, not in " + packageDir)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
