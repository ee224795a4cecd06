package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memrt/memrt/internal/plugintest"
)

// TestAuthorScripts follows a plugin's author, who has Go and memrt but no
// checkout, module cache or network.
func TestAuthorScripts(t *testing.T) {
	buildCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	cache := plugintest.CacheHome()
	testscript.Run(t, testscript.Params{
		Dir:                 "internal/scaffold/testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GOCACHE="+strings.TrimSpace(string(buildCache)), "GOPROXY=off",
				"XDG_CACHE_HOME="+cache, "MEMRT_DATA="+env.WorkDir+"/data", "MEMRT_EMBEDDER=none", "MEMRT_AUTOSTART=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await},
	})
}
