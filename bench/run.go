package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/memrt/memrt/bench/internal/corpus"
)

// run is what the benchmarks share.
type run struct {
	settings
	corpus *corpus.Corpus
	// dir holds all that the run writes.
	dir string
	// loaded is set once a benchmark has needed the corpus in a store.
	loaded *loadedStore
	// embedded is set once one has needed it there with vectors.
	embedded *embeddedStore
}

func newRun(s settings) (*run, error) {
	if _, err := os.Stat("bench/peers"); err != nil {
		return nil, errors.New("run it from the root of the checkout, with `make bench`")
	}
	c, err := s.load()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.scratch, 0o777); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(s.scratch, "bench-run-")
	if err != nil {
		return nil, err
	}
	dir, err = filepath.Abs(dir)
	return &run{settings: s, corpus: c, dir: dir}, err
}

func (r *run) path(names ...string) string { return filepath.Join(r.dir, filepath.Join(names...)) }

func (r *run) pythonPeer(ctx context.Context, script string, args ...string) *exec.Cmd {
	args = append([]string{filepath.Join("bench", "peers", script), "--threads", fmt.Sprint(cores())}, args...)
	return exec.CommandContext(ctx, r.python, args...)
}

// output runs a command, and returns its stdout.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return stdout, nil
}
