package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/memrt/memrt/bench/internal/measure"
)

const (
	verdictRounds = 5
	// editedLine is in the scaffold's handler.
	editedLine = "a.Created++"
)

// scaffold is a plugin made by `memrt plugin new`.
type scaffold struct {
	ctx                 context.Context
	binary, dir, module string
	source              []byte
	environment         []string
}

func benchVerdict(r *run) {
	s := newScaffold(r)
	seconds := measure.Interleave(verdictRounds, s.afterEdit(s.verdict), s.afterEdit(s.buildAndCompile))
	r.report(measure.Row{
		Work: "Edit to verdict", Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: "`go build` and one compile", PeerFigure: seconds[1].Median(), Target: measure.AtMost(2),
	})
}

// newScaffold also warms the caches, with a first verdict.
func newScaffold(r *run) *scaffold {
	s := &scaffold{ctx: r.ctx, binary: r.buildBinary(), dir: r.path("activity"), module: r.path("activity.wasm")}
	buildCache := output(exec.CommandContext(r.ctx, "go", "env", "GOCACHE"))
	s.environment = append(os.Environ(), "GOCACHE="+strings.TrimSpace(string(buildCache)), "GOWORK=off",
		"XDG_CACHE_HOME="+r.path("cache"), "MEMRT_DATA="+r.path("unused"), "MEMRT_SERVER=", "MEMRT_EMBEDDER=none", "MEMRT_AUTOSTART=0")
	s.memrt("plugin", "new", s.dir)
	s.source = must(os.ReadFile(filepath.Join(s.dir, "main.go")))
	require(bytes.Contains(s.source, []byte(editedLine)), "the scaffold has no line %q: choose another to edit", editedLine)
	s.verdict()
	return s
}

// afterEdit changes the handler's code to something that no cache has seen.
func (s *scaffold) afterEdit(work func()) measure.Turn {
	return func(_ int, seconds *measure.Samples) {
		edit := fmt.Appendf(nil, "if e.Offset != %d { %s }", time.Now().UnixNano(), editedLine)
		edited := bytes.Replace(s.source, []byte(editedLine), edit, 1)
		check(os.WriteFile(filepath.Join(s.dir, "main.go"), edited, 0o666))
		seconds.Time(work)
	}
}

func (s *scaffold) verdict() {
	s.memrt("plugin", "build", s.dir, "-o", s.module)
	s.memrt("contract", "test", s.module)
}

func (s *scaffold) memrt(args ...string) {
	cmd := exec.CommandContext(s.ctx, s.binary, args...)
	cmd.Env = s.environment
	output(cmd)
}

// buildAndCompile is the least that running an edited plugin can cost: Go's
// build, and wazero's compile of the module as built, on every core.
func (s *scaffold) buildAndCompile() {
	build := exec.CommandContext(s.ctx, "go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", s.module, ".")
	build.Dir, build.Env = s.dir, append(slices.Clone(s.environment), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	output(build)
	module := must(os.ReadFile(s.module))
	engine := wazero.NewRuntimeWithConfig(s.ctx, wazero.NewRuntimeConfigCompiler().WithDebugInfoEnabled(false))
	_, err := engine.CompileModule(experimental.WithCompilationWorkers(s.ctx, cores()), module)
	check(errors.Join(err, engine.Close(s.ctx)))
}
