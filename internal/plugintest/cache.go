package plugintest

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/adrg/xdg"
)

// Main runs a package's tests so that a store's defaults are not the developer's
// own directories: its compile cache is [CacheDir], and its state is thrown away.
func Main(m *testing.M) {
	xdg.CacheHome = filepath.Dir(CacheDir())
	xdg.StateHome = must(os.MkdirTemp("", "memrt-state"))
	defer os.RemoveAll(xdg.StateHome)
	m.Run()
}

// The binary and a test cannot share compiled code: wazero files it under its own
// version, which Go leaves out of the tests of a library.
var (
	// CacheDir returns the compile cache for the stores that this package's tests open.
	CacheDir = sync.OnceValue(func() string { return filepath.Join(cacheHome("library"), "memrt") })
	// CacheHome returns the XDG_CACHE_HOME for the binary, when this package's tests run it.
	CacheHome = sync.OnceValue(func() string { return cacheHome("binary") })
)

// cacheHome gives each package a cache of its own, since one holds too few modules
// for them all. It starts with the built-in plugins that any other has compiled.
func cacheHome(user string) string {
	homes := must(keep(fmt.Sprintf("%s-%.8x", user, compilerHash())))
	home := filepath.Join(homes, strings.ReplaceAll(strings.TrimPrefix(packageDir, moduleDir()), "/", "_"))
	for _, hash := range builtinHashes() {
		share(home, hash)
	}
	return home
}

// share gives a package's cache the compiled code of a module, if another package's has it.
func share(home, hash string) {
	homes := filepath.Dir(home)
	if entries := must(fs.Glob(os.DirFS(homes), "*/memrt/compiled/module-"+hash+"-*")); len(entries) > 0 {
		// It fails if the entry is here already. Any other failure costs only a compile.
		_ = linkTree(filepath.Join(homes, entries[0]), filepath.Join(home, "memrt", "compiled", filepath.Base(entries[0])))
	}
}

// compilerHash covers what turns a module into compiled code. A cache knows only
// the module's hash, and a version that a change to the sandbox might leave as it was.
func compilerHash() []byte {
	module, hash := os.DirFS(moduleDir()), sha256.New()
	hash.Write(regexp.MustCompile(`wazero v.*`).Find(must(fs.ReadFile(module, "go.mod"))))
	for _, pattern := range []string{"runtime/internal/sandbox/*.go", "runtime/internal/sandbox/rewrite/*.go"} {
		paths := must(fs.Glob(module, pattern))
		if len(paths) == 0 {
			panic("plugintest: the sandbox has moved from " + pattern)
		}
		for _, path := range paths {
			if !strings.HasSuffix(path, "_test.go") {
				hash.Write(must(fs.ReadFile(module, path)))
			}
		}
	}
	return hash.Sum(nil)
}

func builtinHashes() (hashes []string) {
	bundle := must(zip.OpenReader(InModule("runtime/internal/bundle/plugins.zip")))
	defer bundle.Close()
	for _, name := range must(fs.Glob(bundle, "*.json")) {
		var plugin struct{ Hash string }
		if err := json.Unmarshal(must(fs.ReadFile(bundle, name)), &plugin); err != nil {
			panic(err)
		}
		hashes = append(hashes, plugin.Hash)
	}
	return hashes
}

// linkTree copies a directory by hard links, which suits an entry of a cache since none ever changes.
func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, path), 0o700)
		}
		return os.Link(filepath.Join(from, path), filepath.Join(to, path))
	})
}
