package models

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
)

const key = "sk-secret-123"

// TestMain answers `provider serve ROLE` as the memrt command does.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "provider" {
		log.Fatal(Serve(os.Args[3]))
	}
	m.Run()
}

func fromEnv(t *testing.T, variables ...string) (*Models, error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "MEMRT_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HF_HUB_OFFLINE", "1")
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	m, err := FromEnv(nil, nil)
	if err == nil {
		t.Cleanup(func() { m.Close() })
	}
	return m, err
}

func mustFromEnv(t *testing.T, variables ...string) *Models {
	t.Helper()
	m, err := fromEnv(t, variables...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	const server, sum = "MEMRT_EMBEDDER=openai:m", "MEMRT_EMBEDDER_SHA256="
	for want, variables := range map[string][]string{
		`MEMRT_EMBEDDER is "lokal"`:        {"MEMRT_EMBEDDER=lokal"},
		`MEMRT_EMBEDDER is "local:"`:       {"MEMRT_EMBEDDER=local:"},
		`MEMRT_EMBEDDER is "none:x"`:       {"MEMRT_EMBEDDER=none:x"},
		`MEMRT_RERANKER is "openai:m"`:     {"MEMRT_RERANKER=openai:m"},
		"set MEMRT_EMBEDDER_URL":           {server},
		"check MEMRT_EMBEDDER_URL":         {server, "MEMRT_EMBEDDER_URL=localhost"},
		`MEMRT_EMBEDDER_DIMENSIONS is "0"`: {server, "MEMRT_EMBEDDER_URL=http://127.0.0.1", "MEMRT_EMBEDDER_DIMENSIONS=0"},
		`shasum -a 256 '/it'\''s mine'`:    {"MEMRT_RERANKER=exec:/it's mine"},
		"MEMRT_EMBEDDER_SHA256 must be":    {"MEMRT_EMBEDDER=exec:/p", sum + "abcd"},
		"MEMRT_EMBEDDER_ENV must":          {"MEMRT_EMBEDDER=exec:/p", sum + strings.Repeat("0", 64), "MEMRT_EMBEDDER_ENV=KEY=" + key},
	} {
		if _, err := fromEnv(t, variables...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("%v gave %v, want %q", variables, err, want)
		}
	}
}

func TestNone(t *testing.T) {
	if m := mustFromEnv(t, "MEMRT_EMBEDDER=none", "MEMRT_RERANKER=local"); m.Embedder != nil || m.Reranker != nil {
		t.Errorf("got %+v, want no models", m)
	}
	if m := mustFromEnv(t, "MEMRT_RERANKER=none"); m.Embedder == nil || m.Reranker != nil {
		t.Errorf("got %+v, want only an embedder", m)
	}
}

func TestABuiltInModelIsKnownWithoutAChild(t *testing.T) {
	m := mustFromEnv(t)
	m.Close() // No child can start now.
	if model, err := m.Embedder.Model(t.Context()); err != nil || model.Dimensions != 384 {
		t.Errorf("got %+v, %v", model, err)
	}
}

func TestLocalChildrenGetTheHubsVariables(t *testing.T) {
	m := mustFromEnv(t)
	_, embedding := m.Embedder.Embed(t.Context(), provider.Document, []string{"a"})
	_, reranking := m.Reranker.Rerank(t.Context(), "q", []string{"a"})
	for _, err := range []error{embedding, reranking} {
		if err == nil || !strings.Contains(err.Error(), "HF_HUB_OFFLINE") {
			t.Errorf("got %v, want to hear that the hub is off", err)
		}
	}
}

func TestOneProgramServesBothRoles(t *testing.T) {
	sum := strings.Repeat("0", 64)
	m := mustFromEnv(t, "MEMRT_EMBEDDER=exec:"+os.Args[0], "MEMRT_EMBEDDER_SHA256="+sum, "MEMRT_RERANKER=exec:"+os.Args[0], "MEMRT_RERANKER_SHA256="+sum)
	if _, err := m.Reranker.Rerank(t.Context(), "q", []string{"a"}); len(m.processes) != 1 || err == nil || !strings.Contains(err.Error(), "not "+sum) {
		t.Errorf("got %d processes and %v, want one that fails its checksum", len(m.processes), err)
	}
}

func TestAServersModelRunsInAChild(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Header.Get("Authorization") != "Bearer "+key || !strings.Contains(string(body), `"q: a"`) {
			http.Error(w, string(body), http.StatusBadRequest)
		}
		fmt.Fprint(w, `{"data":[{"index":0,"embedding":[0.6,0.8]}]}`)
	}))
	defer server.Close()
	m := mustFromEnv(t, "MEMRT_EMBEDDER=openai:m:latest", "MEMRT_EMBEDDER_URL="+server.URL, "MEMRT_EMBEDDER_API_KEY="+key, "MEMRT_EMBEDDER_QUESTION_PREFIX=q: ")
	if os.Getenv("REPLACE_EXECUTABLE") == os.Args[0] {
		if err := os.Remove(os.Args[0]); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(os.Args[0], []byte("#!/bin/sh\nexit 1\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if vectors, err := m.Embedder.Embed(t.Context(), provider.Question, []string{"a"}); err != nil || !slices.Equal(vectors[0], []float32{0.6, 0.8}) {
		t.Errorf("got %v, %v", vectors, err)
	}
	listed, err := json.Marshal(m.Settings)
	if shown := fmt.Sprint(string(listed), m.Settings[0].processOptions().Args); err != nil || strings.Contains(shown, key) {
		t.Errorf("the key shows in %s: %v", shown, err)
	}
}

func TestAChildStartsAfterTheExecutableIsReplaced(t *testing.T) {
	if goruntime.GOOS != "linux" {
		t.Skip("only Linux can run a file that has lost its name")
	}
	program, err := os.ReadFile(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "memrt")
	if err := os.WriteFile(path, program, 0o755); err != nil {
		t.Fatal(err)
	}
	host := exec.Command(path, "-test.run=TestAServersModelRunsInAChild")
	host.Env = append(os.Environ(), "REPLACE_EXECUTABLE="+path)
	if output, err := host.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if replaced, _ := os.ReadFile(path); !strings.HasPrefix(string(replaced), "#!") {
		t.Error("the executable was not replaced")
	}
}

func TestOnlyTheDefaultEmbedderHasACompanion(t *testing.T) {
	companion := mustFromEnv(t).Embedder.(provider.Accompanied).Companion()
	if _, err := companion.Embedder.Embed(t.Context(), provider.Document, []string{"a"}); err == nil || !strings.Contains(err.Error(), local.MultilingualEmbedder) {
		t.Errorf("got %v, want to hear that its model cannot be fetched", err)
	}
	if _, ok := mustFromEnv(t, "MEMRT_EMBEDDER=local:"+local.DefaultEmbedder).Embedder.(provider.Accompanied); ok {
		t.Error("a model that was chosen has a companion")
	}
}

func TestALocalChildGetsThePrefixes(t *testing.T) {
	m := mustFromEnv(t, "MEMRT_EMBEDDER=local:intfloat/e5-small-v2", "MEMRT_EMBEDDER_QUESTION_PREFIX=query: ", "MEMRT_EMBEDDER_DOCUMENT_PREFIX=passage: ")
	if model, err := m.Embedder.Model(t.Context()); err != nil || model.Name != `intfloat/e5-small-v2 question="query: " document="passage: "` {
		t.Errorf("got %+v, %v", model, err)
	}
	// A child that served another name would be refused before it looked for its files.
	if _, err := m.Embedder.Embed(t.Context(), provider.Document, []string{"a"}); err == nil || !strings.Contains(err.Error(), "HF_HUB_OFFLINE") {
		t.Errorf("got %v, want to hear that the hub is off", err)
	}
}
