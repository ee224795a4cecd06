package scaffold

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
)

func TestNewRustPluginHoldsTheSDKAndNoLocalPath(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "My Notes")
	_, err := New(dir, Options{Language: "rust"})
	must(t, err)
	written := snapshot(t, dir)
	for _, path := range []string{"Cargo.toml", "src/lib.rs", "ci.sh", sdkDir + "/Cargo.toml", sdkDir + "/derive/src/lib.rs"} {
		if len(written[path]) == 0 {
			t.Errorf("there is no %s", path)
		}
	}
	for path, content := range written {
		if bytes.Contains(content, []byte(filepath.Dir(dir))) || strings.Contains(path, "target/") || strings.HasSuffix(path, ".go") {
			t.Errorf("%s does not belong, or names the directory it was made in", path)
		}
	}
	if SDKDiffers(dir) {
		t.Error("a new copy differs")
	}
}

func TestAMissingRustToolchainIsNamed(t *testing.T) {
	dir, output := tree(t, "Cargo.toml", ""), filepath.Join(t.TempDir(), "plugin.wasm")
	tools := t.TempDir()
	t.Setenv("PATH", tools)
	t.Setenv("RUSTC", "")
	wantError(t, Build(t.Context(), dir, output), "no cargo on the PATH: install Rust")

	// rustc prints where a target's libraries would be, installed or not.
	for _, name := range []string{"cargo", "rustc"} {
		must(t, os.WriteFile(filepath.Join(tools, name), []byte("#!/bin/sh\necho /no/such/lib\n"), 0o777))
	}
	wantError(t, Build(t.Context(), dir, output), "run `rustup target add wasm32-unknown-unknown`")
}

// TestRustAuthor follows an author who has Rust and memrt, but no checkout.
func TestRustAuthor(t *testing.T) {
	if os.Getenv("MEMRT_TEST_RUST") != "1" {
		t.Skip("set MEMRT_TEST_RUST=1 to build Rust plugins")
	}
	root := tree(t, "elsewhere/Cargo.toml", "[workspace]\nmembers = []\n")
	first, clone := filepath.Join(root, "My Notes"), filepath.Join(root, "elsewhere", "clone")
	must(t, plugintest.Install(filepath.Join(root, "bin", "memrt")))
	for name, value := range map[string]string{
		"PATH":             filepath.Join(root, "bin") + ":" + os.Getenv("PATH"),
		"CARGO_TARGET_DIR": cmp.Or(os.Getenv("CARGO_TARGET_DIR"), filepath.Join(root, "target")),
		"XDG_CACHE_HOME":   plugintest.CacheHome(),
		"MEMRT_DATA":       filepath.Join(root, "data"), "MEMRT_EMBEDDER": "none", "MEMRT_AUTOSTART": "0",
	} {
		t.Setenv(name, value)
	}

	succeed(t, root, "memrt", "plugin", "new", first, "--lang", "rust")
	wantPrinted(t, succeed(t, first, "./ci.sh"), "2 passed", "keeps its contract")
	succeed(t, first, "cargo", "fmt", "--check")
	succeed(t, first, "cargo", "clippy", "--all-targets", "--", "-D", "warnings")
	succeed(t, first, "memrt", "remember", "one", "--domain", "ops")
	succeed(t, first, "memrt", "plugin", "install", "my-notes.wasm")
	wantPrinted(t, succeed(t, first, "memrt", "query", "my-notes", "domains", "--json"), `"ops":{"created":1,`)
	written := snapshot(t, first)
	module := written["my-notes.wasm"]
	if home, _ := os.UserHomeDir(); bytes.Contains(module, []byte(root)) || bytes.Contains(module, []byte(filepath.Join(home, ".cargo"))) {
		t.Error("the module holds a path of this machine")
	}

	// A reader that has drifted from its writer fails its contract.
	must(t, written.write(clone))
	replace(t, filepath.Join(first, "src/lib.rs"), "    domain: Option", `#[memrt(rename = "domian")] domain: Option`)
	succeed(t, first, "memrt", "plugin", "build", ".")
	wantPrinted(t, fail(t, first, "memrt", "contract", "test", "plugin.wasm"), `Did you mean "properties.domain"`)

	// The clone is older than that build and shares its target directory, yet gives the first module.
	t.Setenv("RUSTFLAGS", "-Copt-level=0")
	succeed(t, clone, "memrt", "plugin", "build", ".")
	if !bytes.Equal(snapshot(t, clone)["plugin.wasm"], module) {
		t.Error("the same source gave another module elsewhere")
	}

	replace(t, filepath.Join(clone, "src/lib.rs"), "created += 1", "craeted += 1")
	wantPrinted(t, fail(t, clone, "memrt", "plugin", "build", "."), "no field `craeted`", "src/lib.rs:")
	if !bytes.Equal(snapshot(t, clone)["plugin.wasm"], module) {
		t.Error("a failed build changed the module")
	}
}

func runIn(t *testing.T, dir string, wantSuccess bool, args []string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), args[0], args[1:]...)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if (err == nil) != wantSuccess {
		t.Fatalf("%q ended with the error %v:\n%s", args, err, printed)
	}
	return string(printed)
}

func succeed(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return runIn(t, dir, true, args)
}

func fail(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return runIn(t, dir, false, args)
}

func wantPrinted(t *testing.T, printed string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(printed, part) {
			t.Errorf("want %q in:\n%s", part, printed)
		}
	}
}

func replace(t *testing.T, path, from, to string) {
	t.Helper()
	source, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(source, []byte(from), []byte(to), 1), 0o666))
}
