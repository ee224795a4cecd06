package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
)

const clientCalls, clientStarts, clientMessages = 1000, 5, 50

func benchClientCall(r *run) {
	output(exec.CommandContext(r.ctx, "make", "npm"))
	_, stdout, stop := r.startDaemon()
	defer finally(stop)
	var ready struct{ URL string }
	check(json.NewDecoder(stdout).Decode(&ready))
	daemon := must(client.New(ready.URL, ""))
	defer finally(daemon.Close)
	for _, text := range r.corpus.Texts[:clientMessages] {
		must(daemon.AddMemories(r.ctx, runtime.AddMemoriesRequest{UserID: "ana", Messages: must(json.Marshal("Tea: " + text))}))
	}
	must(daemon.Sync(r.ctx, runtime.StatusRequest{}))

	// Every message has the word, so the client has a full page of hits to parse.
	request := must(json.Marshal(map[string]any{"user_id": "ana", "query": "tea", "min_relevance": 0}))
	arguments := []string{ready.URL, string(request), fmt.Sprint(clientCalls)}
	printed := append(
		output(r.pythonClient("call.py", arguments...)),
		output(exec.CommandContext(r.ctx, "node", append([]string{"clients/typescript/bench/call.mjs"}, arguments...)...))...)
	for line := range bytes.Lines(printed) {
		var timed struct {
			Name         string
			Client, Bare measure.Samples
		}
		check(json.Unmarshal(line, &timed))
		var added measure.Samples
		for i := range timed.Client {
			added = append(added, timed.Client[i]-timed.Bare[i])
		}
		r.report(measure.Row{
			Work: timed.Name + " adds to a search", Figure: added.Median(), Unit: measure.Seconds, Target: measure.Within(0.001),
			Check: "a bare request takes " + measure.Seconds(timed.Bare.Median()),
		})
	}
}

func benchClientStart(r *run) {
	binary := r.buildBinary()
	settings := []string{"MEMRT_CONFIG=" + os.DevNull, "MEMRT_EMBEDDER=local"}
	fetch := exec.CommandContext(r.ctx, binary, "provider", "check")
	fetch.Env = append(os.Environ(), settings...)
	output(fetch)

	// The model's cache stays the user's, and the compile cache is a new one.
	userCache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(must(os.UserHomeDir()), ".cache"))
	settings = append(settings, "HF_HOME="+cmp.Or(os.Getenv("HF_HOME"), filepath.Join(userCache, "huggingface")),
		"HOME="+r.path("client-home"), "XDG_CACHE_HOME="+r.path("client-home", "cache"), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	start := func(work string, runs int, directory func(run int) string) {
		var seconds measure.Samples
		for run := range runs {
			cmd := r.pythonClient("start.py", r.path("client-data", directory(run)))
			cmd.Env = append(cmd.Env, settings...)
			seconds = append(seconds, must(strconv.ParseFloat(strings.TrimSpace(string(output(cmd))), 64)))
		}
		r.report(measure.Row{Work: "From Python's import to a first answer, " + work, Figure: seconds.Median(), Unit: measure.Seconds, Target: measure.Within(2)})
	}
	same := func(int) string { return "same" }
	start("the first time on a machine", 1, same)
	start("on a new data directory", clientStarts, strconv.Itoa)
	start("on one that exists", clientStarts, same)
}

// pythonClient runs a script of clients/python/bench, on the package's source.
func (r *run) pythonClient(script string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, r.python, append([]string{filepath.Join("clients", "python", "bench", script)}, args...)...)
	cmd.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join("clients", "python"))
	return cmd
}
