package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memrt/memrt/internal/plugintest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"memrt": main})
}

// TestScripts runs the real commands, each as a process, on the real plugins.
func TestScripts(t *testing.T) {
	shared := t.TempDir()
	cache := "XDG_CACHE_HOME=" + plugintest.CacheHome()
	for name, version := range map[string]string{"v1.wasm": "1.0.0", "v2.wasm": "2.0.0"} {
		if err := os.WriteFile(filepath.Join(shared, name), plugintest.Build(t, "testdata/plugins/tickets", version), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// Compile the built-in plugins once, not in every script at the same time.
	mustRun(t, []string{cache, "MEMRT_WAIT=5m", "MEMRT_EMBEDDER=none", "MEMRT_CONFIG=" + os.DevNull}, "memrt", "demo")

	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, cache, "PLUGINS="+shared, "MEMRT_DATA="+filepath.Join(env.WorkDir, "data"),
				"MEMRT_EMBEDDER=none", "MEMRT_AUTOSTART=0")
			serveRegistry(env)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await, "generate": generate, "topic": topic, "replace": replace, "zip": zipFolder,
			"register": register, "produce": produce,
		},
	})
}

func mustRun(t *testing.T, env []string, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// exits STATUS COMMAND... runs a command that must fail with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// await FILE PATTERN waits for a match in a file, and keeps it in $MATCH.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[1])
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[0]))
		if match := pattern.Find(text); match != nil {
			ts.Setenv("MATCH", string(match))
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("no match in %q", text)
		}
	}
}

// generate FILE N ENTITY adds to a file N events that have no ids.
func generate(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	var text strings.Builder
	earlier, _ := os.ReadFile(ts.MkAbs(args[0]))
	text.Write(earlier)
	for i := range n {
		fmt.Fprintf(&text, `{"event_type":"tick","entity_id":%q,"payload":{"n":%d}}`+"\n", args[2], i)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text.String()), 0o600))
}

// replace FILE OLD NEW... replaces texts in a file.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.NewReplacer(args[1:]...).Replace(ts.ReadFile(args[0]))), 0o600))
}

// zip FILE FOLDER packs a folder.
func zipFolder(ts *testscript.TestScript, _ bool, args []string) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	ts.Check(errors.Join(archive.AddFS(os.DirFS(ts.MkAbs(args[1]))), archive.Close()))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), packed.Bytes(), 0o600))
}
