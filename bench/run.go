package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/klauspost/cpuid/v2"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
)

// run is what the benchmarks share.
type run struct {
	settings
	ctx    context.Context
	corpus *corpus.Corpus
	// dir holds all that the run writes.
	dir string
	// loaded has the corpus's offsets, once a benchmark has needed it in a store.
	loaded []uint64
	// embedded is set once one has needed it there with vectors.
	embedded *embeddedStore
	measured []measure.Row
}

// newRun generates so many events, unless the settings name a file.
func newRun(ctx context.Context, s settings, events int) *run {
	_, err := os.Stat("bench/peers")
	require(err == nil, "run it from the root of the checkout, with `make bench`")
	r := &run{settings: s, ctx: ctx}
	if s.file != "" {
		r.corpus = must(corpus.Load(s.file))
	} else {
		r.corpus = must(corpus.Generate(events, s.seed))
	}
	require(len(r.corpus.Events) >= leastEvents, "%d events are too few to time: give at least %d", len(r.corpus.Events), leastEvents)
	check(os.MkdirAll(s.scratch, 0o777))
	r.dir = must(filepath.Abs(must(os.MkdirTemp(s.scratch, "bench-run-"))))
	return r
}

// report adds rows to the table. They stay there even if the benchmark goes on to fail.
func (r *run) report(rows ...measure.Row) {
	for _, row := range rows {
		log.Print("  ", row)
	}
	r.measured = append(r.measured, rows...)
}

// corpusRate is the events a second of some work on the whole corpus.
func (r *run) corpusRate(seconds measure.Samples) float64 {
	return float64(len(r.corpus.Events)) / seconds.Median()
}

func (r *run) path(names ...string) string { return filepath.Join(r.dir, filepath.Join(names...)) }

func removing(dir string) func() error { return func() error { return os.RemoveAll(dir) } }

// buildBinary returns the path of the real memrt.
func (r *run) buildBinary() string {
	output(exec.CommandContext(r.ctx, "go", "build", "-o", r.path("memrt"), "./cmd/memrt"))
	return r.path("memrt")
}

// output runs a command, and returns its stdout.
func output(cmd *exec.Cmd) []byte {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require(err == nil, "%s: %w\n%s%s", cmd, err, stdout, &stderr)
	return stdout
}

// cores is how many memrt and its peers may use.
func cores() int { return runtime.GOMAXPROCS(0) }

func hardware() string {
	processor := cpuid.CPU.BrandName
	if cpuid.CPU.Supports(cpuid.AVX512F) {
		processor += " with AVX-512"
	}
	return fmt.Sprintf("%s, %d cores, %s/%s, %s", processor, cores(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
