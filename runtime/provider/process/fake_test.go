package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/memrt/memrt/runtime/provider"
)

// TestMain makes the test binary a provider, or a host, when it is asked to be.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "provider":
		f := fake{progress: new(provider.Progress)}
		log.Fatal(provider.Serve(provider.Set{Embedder: f, Reranker: f, Progress: f.progress}))
	case "counting":
		log.Fatal(provider.Serve(provider.Set{Embedder: counting{}}))
	case "reranker":
		log.Fatal(provider.Serve(provider.Set{Reranker: fake{}}))
	case "host":
		p := New(Options{Path: os.Args[1], Args: []string{"provider"}})
		vectors, err := p.Embed(context.Background(), provider.Document, []string{"pid"})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(int(vectors[0][0]))
		time.Sleep(time.Minute)
	default:
		m.Run()
	}
}

// realStdout is where a native library prints, whatever becomes of os.Stdout.
var realStdout = os.Stdout

// counting is a fake whose tokens are bytes.
type counting struct{ fake }

func (counting) CountTokens(_ context.Context, texts []string) (counts []int, _ error) {
	for _, text := range texts {
		counts = append(counts, len(text))
	}
	return counts, nil
}

// fake does what a text says, or else answers with its length and purpose.
type fake struct{ progress *provider.Progress }

func (fake) Model(context.Context) (provider.Model, error) {
	return provider.Model{Name: cmp.Or(os.Getenv("FAKE_MODEL"), "fake"), Dimensions: 2, MaxTokens: 9}, nil
}

func (f fake) Embed(_ context.Context, purpose provider.Purpose, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vector := []float32{float32(len(text)), float32(purpose)}
		switch text {
		case "pid":
			vector[0] = float32(os.Getpid())
		case "none":
			continue
		case "wide":
			vector = make([]float32, 3)
		case "nan":
			vector[1] = float32(math.NaN())
		case "environment":
			return nil, errors.New(strings.Join(os.Environ(), "\n"))
		case "busy":
			return nil, status.Error(codes.Unavailable, "the GPU is busy")
		case "exit":
			fmt.Fprint(os.Stderr, "loading\nout of memory")
			os.Exit(3)
		case "flood":
			if _, err := realStdout.WriteString(strings.Repeat("#", 1<<20)); err != nil {
				return nil, err
			}
		case "panic":
			panic("bad tensor")
		case "hang":
			f.progress.Report("hanging", 0, 0)
			time.Sleep(time.Minute)
		case "download":
			for done := range int64(30) {
				f.progress.Report("weights", done+1, 30)
				time.Sleep(50 * time.Millisecond)
			}
		}
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func (fake) Rerank(_ context.Context, question string, texts []string) (scores []float32, _ error) {
	for _, text := range texts {
		switch text {
		case "none":
		case "nan":
			scores = append(scores, float32(math.Inf(1)))
		default:
			scores = append(scores, float32(len(question)*len(text)))
		}
	}
	return scores, nil
}

func supervise(t *testing.T, options Options) *Process {
	if options.Path == "" {
		options.Path = os.Args[0]
	}
	if options.Args == nil {
		options.Args = []string{"provider"}
	}
	p := New(options)
	t.Cleanup(func() { p.Close() })
	return p
}

func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "provider.sh")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func say(t *testing.T, p *Process, texts ...string) error {
	_, err := p.Embed(t.Context(), provider.Document, texts)
	return err
}

// pidOf waits out any back-off.
func pidOf(t *testing.T, p *Process) (pid int) {
	t.Helper()
	eventually(t, "an answer", func() bool {
		vectors, err := p.Embed(t.Context(), provider.Document, []string{"pid"})
		if err == nil {
			pid = int(vectors[0][0])
		}
		return err == nil
	})
	return pid
}

// alive counts a zombie as dead, since a container may have nobody to reap it.
func alive(pid int) bool {
	if stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat"); err == nil {
		return !strings.Contains(string(stat), ") Z ")
	}
	return exec.Command("/bin/sh", "-c", "kill -0 "+strconv.Itoa(pid)).Run() == nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}
