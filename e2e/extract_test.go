package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// tell adds a user's messages through a daemon that has no model, and stops it.
func tell(t *testing.T, dir, user, messages string) (ids []string) {
	t.Helper()
	d := serve(t, dir)
	added, err := d.AddMemories(t.Context(), runtime.AddMemoriesRequest{UserID: user, Messages: runtime.ChatMessages(messages)})
	must(t, err)
	d.stop(t)
	return added.IDs
}

// configured returns a file of settings for models.
func configured(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	must(t, os.WriteFile(path, []byte("[models]\n"+strings.Join(lines, "\n")), 0o600))
	return path
}

func TestASummariserIsSentUsersMessagesOnlyIfItIsNamedTheExtractor(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if body, _ := io.ReadAll(r.Body); r.Header.Get("Authorization") != "Bearer k" || !strings.Contains(string(body), `"type":"json_schema"`) {
			t.Errorf("the server got %s", body)
		}
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}]}`, `{"facts": [{"quote": "I live in Oslo", "key": "home_city", "value": "Oslo"}]}`)
	}))
	defer server.Close()
	dir, summariser := t.TempDir(), fmt.Sprintf("summariser = 'openai:tiny'\nsummariser-url = '%s/v1'\nsummariser-api-key = 'k'", server.URL)
	tell(t, dir, "ana", `"I live in Oslo"`)
	if status := memrt[runtime.Status](t, "sync", "--data", dir, "--config", configured(t, summariser)); status.Extraction != nil || calls.Load() > 0 {
		t.Fatalf("with a summariser alone, it had %d calls, and the extraction is %+v", calls.Load(), status.Extraction)
	}
	config, backup, restored := configured(t, summariser, "extractor = 'summariser'"), filepath.Join(t.TempDir(), "backup"), t.TempDir()
	memrt[any](t, "sync", "--data", dir, "--config", config)
	memrt[any](t, "backup", backup, "--data", dir)
	memrt[any](t, "restore", backup, "--data", restored)
	status := memrt[runtime.Status](t, "sync", "--data", restored, "--config", config)
	found, err := serve(t, restored).SearchMemories(t.Context(), runtime.SearchMemoriesRequest{UserID: "ana", Query: "home city"})
	must(t, err)
	if status.Extraction.Status != runtime.OK || calls.Load() != 1 || len(found.Hits) == 0 || found.Hits[0].Text != "home_city: Oslo" {
		t.Errorf("after %d calls, the extraction is %+v, and a search finds %+v", calls.Load(), status.Extraction, found.Hits)
	}
}

// startLlamaCpp returns the base of its API. It gives the same answers each time.
func startLlamaCpp(t *testing.T) (url string) {
	program := os.Getenv("MEMRT_TEST_LLAMA")
	if program == "" {
		t.Skip("needs llama.cpp's server and a model: set MEMRT_TEST_LLAMA and MEMRT_TEST_GGUF, as .ci/chat does")
	}
	server := exec.CommandContext(t.Context(), program, "--model", os.Getenv("MEMRT_TEST_GGUF"), "--host", "127.0.0.1", "--port", "0", "--offline",
		"--api-key", "k", "--threads", "1", "--parallel", "1", "--ctx-size", "1024", "--predict", "256", "--temp", "0", "--no-warmup", "--no-webui")
	server.Env = []string{"HOME=" + t.TempDir()}
	stderr, err := server.StderrPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test has killed it.
	var printed strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		printed.WriteString(lines.Text() + "\n")
		if _, address, ready := strings.Cut(lines.Text(), "server is listening on "); ready {
			go io.Copy(io.Discard, stderr) //nolint:errcheck // It ends with the server.
			return strings.Fields(address)[0] + "/v1"
		}
	}
	t.Fatalf("llama.cpp did not start:\n%s", &printed)
	return ""
}

// The model is too small to judge the facts by. This holds memrt to the server's protocol.
func TestFactsThroughLlamaCpp(t *testing.T) {
	url, dir := startLlamaCpp(t), t.TempDir()
	ids := tell(t, dir, "ana", `[{"role": "user", "content": "I moved to Oslo last week"}, {"role": "assistant", "content": "Welcome!"},
		{"role": "user", "content": "`+strings.Repeat("This is too long for the server. ", 200)+`"}]`)
	d := serve(t, dir, "--config", configured(t, "extractor = 'openai:smol'", "extractor-url = '"+url+"'", "extractor-api-key = 'k'"))
	status, err := d.Sync(t.Context(), runtime.StatusRequest{})
	must(t, err)
	if got := status.Extraction; got.Pending != 0 || got.Skipped != 1 || !strings.Contains(got.Reason, ids[2]) || !strings.Contains(got.Reason, "context size") {
		t.Errorf("the extraction is %+v", got)
	}
	listed, err := d.UserMemories(t.Context(), runtime.UserMemoriesRequest{UserID: "ana"})
	must(t, err)
	facts := slices.DeleteFunc(listed.Memories, func(m runtime.UserMemory) bool { return m.Standing != event.StandingModel })
	if len(facts) == 0 || !slices.Equal(facts[0].DerivedFrom, ids[:1]) || string(facts[0].Metadata["model"]) != `"openai:smol"` {
		t.Errorf("the facts are %+v", facts)
	}
	for _, fact := range facts {
		t.Log(fact.Text)
	}
	d.stop(t)
}
