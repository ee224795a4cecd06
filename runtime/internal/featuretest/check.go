package featuretest

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/internal/datatest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Check fails the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns a call's result, as in Must(call())(t), and fails the test at its error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// ErrOf returns a call's error.
func ErrOf[T any](_ T, err error) error { return err }

// Mentions demands each of some parts in a text.
func Mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// FailsWith demands an error of a kind, which mentions some parts.
func FailsWith(t testing.TB, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want an error of the kind %q", err, kind)
	}
	Mentions(t, err.Error(), parts...)
}

// FilesWith lists the files of a data directory that hold any of some texts, once they are decoded.
func FilesWith(t testing.TB, dir string, texts ...string) []string {
	t.Helper()
	return datatest.Paths(Must(datatest.Find(vfs.OS(), dir, texts...))(t))
}

// Checkpoints lists a plugin's images and segments in a data directory.
func Checkpoints(dir, plugin string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // The function returns no error.
		if (strings.HasSuffix(path, ".ckpt") || strings.HasSuffix(path, ".part")) && strings.Contains(path, "/"+plugin+".") {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
