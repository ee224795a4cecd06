package runtime_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/provider/openai"
)

// chatServer is a summariser that calls before on each request, and fails if that says so.
func chatServer(t *testing.T, before func() (ok bool)) func(*runtime.Options) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model    string
			Messages []struct{ Role, Content string }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || r.URL.Path != "/v1/chat/completions" || request.Model != "tiny" ||
			r.Header.Get("Authorization") != "Bearer k" || len(request.Messages) != 2 {
			t.Errorf("%s got %+v, %v", r.URL, request, err)
			return
		}
		if record := request.Messages[1].Content; strings.Contains(request.Messages[0].Content, "rate limiting") ||
			!json.Valid([]byte(record)) || !strings.Contains(record, "rate limiting") {
			t.Errorf("stored text is not quoted data: %+v", request.Messages)
		}
		if !before() {
			http.Error(w, "overloaded", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, `{"choices": [{"message": {"role": "assistant", "content": "Clients are throttled by token."}}]}`)
	}))
	t.Cleanup(server.Close)
	summariser := must(openai.NewSummariser(openai.Options{URL: server.URL + "/v1", Model: "tiny", APIKey: "k"}))(t)
	return func(o *runtime.Options) { o.Capture.Summariser = summariser }
}

func TestThePlainSummaryStandsUntilTheSummariserWorks(t *testing.T) {
	var up atomic.Bool
	var calls atomic.Int32
	a := open(t, chatServer(t, func() bool { calls.Add(1); return up.Load() })).session("shop", "s1")
	a.AddRateLimiting()
	must(a.Sync(t.Context(), runtime.StatusRequest{}))(t)
	plain := a.Summary()
	featuretest.Mentions(t, string(plain.Payload), `"enriched":false`)

	up.Store(true)
	a.options.Lazy = false
	a.restart()
	for start := time.Now(); a.Summary().ID == plain.ID && time.Since(start) < time.Minute; {
		time.Sleep(10 * time.Millisecond)
	}
	rich := a.Summary()
	featuretest.Mentions(t, string(rich.Payload), `"enriched":true`, `"model":"openai:tiny"`, `"prompt_version":1`, "throttled by token")
	if featuretest.Mentions(t, string(rich.Metadata), plain.ID, `"failed"`); rich.Standing() != event.StandingModel {
		t.Errorf("its standing is %s", rich.Standing())
	}
	a.Report(a.Observation("end", capture.SessionEnd, "exit"))
	must(a.Sync(t.Context(), runtime.StatusRequest{}))(t)
	if start := a.session("shop", "s2").deliver(""); len(start.Delivered) != 1 || start.Delivered[0] != rich.ID || calls.Load() != 2 {
		t.Errorf("after %d calls, a session starts with %+v", calls.Load(), start)
	}
}

func TestWhatHappensWhileTheModelWritesComesFirst(t *testing.T) {
	for name, meanwhile := range map[string]func(agentSession){
		"retracted": func(a agentSession) {
			a.Write("no", a.Summary().EntityID, event.MemoryRetracted{Key: event.TextKey, Supersedes: a.Summary().ID})
		},
		"forgotten": func(a agentSession) { must(a.Forget(t.Context(), runtime.ForgetRequest{SessionID: "s1"}))(t) },
	} {
		var a agentSession
		var asked atomic.Bool
		a = open(t, chatServer(t, func() bool { meanwhile(a); return !asked.Swap(true) })).session("shop", "s1")
		a.AddRateLimiting()
		if must(a.Sync(t.Context(), runtime.StatusRequest{}))(t); !asked.Load() || a.holdsOnDisk("throttled") {
			t.Errorf("a summary that was %s came back, or the model was not asked", name)
		}
	}
}
