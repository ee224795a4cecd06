package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const (
	hookRounds, startRounds = 60, 7
	hookProject             = "bench"
	hookConclusion          = "The importer now retries a timeout three times"
)

// hooked is a data directory that the real binary's hook writes to.
type hooked struct {
	*run
	binary  string
	options runtime.Options
}

func benchHook(r *run) {
	h := hooked{r, r.buildBinary(), r.options("hooked")}
	h.options.CacheDir = r.path("cache", "memrt")
	against := func(work string, rounds int, bound float64, turn measure.Turn) {
		seconds := measure.Interleave(rounds, turn, func(_ int, seconds *measure.Samples) {
			node := exec.CommandContext(r.ctx, "node", "-e", "0")
			seconds.Time(func() { check(node.Run()) })
		})
		r.report(measure.Row{
			Work: work, Figure: seconds[0].Median(), Unit: measure.Seconds,
			Peer: "`node -e 0`", PeerFigure: seconds[1].Median(), Target: measure.AtMost(bound),
		})
	}

	against("Capturing hook, daemon down", hookRounds, 0.1, h.capture("down"))
	withStore(r.ctx, h.options, func(s store) {
		s.catchUp()
		against("Capturing hook, daemon up", hookRounds, 0.1, h.capture("up"))
		h.fill(s)
	})
	against("Context at a session's start, daemon down", startRounds, 25, h.start)
}

// hook times one run of the binary.
func (h hooked) hook(seconds *measure.Samples, name, session string, fields map[string]any) (printed []byte) {
	fields["hook_event_name"], fields["session_id"], fields["cwd"] = name, session, h.dir
	cmd := exec.CommandContext(h.ctx, h.binary, "hook", "--data", h.options.Dir)
	cmd.Stdin = bytes.NewReader(must(json.Marshal(fields)))
	cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+h.path("cache"), "MEMRT_AUTOSTART=0", "MEMRT_PROJECT="+hookProject)
	seconds.Time(func() { printed = output(cmd) })
	return printed
}

func (h hooked) capture(session string) measure.Turn {
	stdout := strings.Repeat("ok  \texample.com/shop/importer\t0.412s\tcoverage: 81.5% of statements\n", 60)
	return func(round int, seconds *measure.Samples) {
		h.hook(seconds, "PostToolUse", session, map[string]any{
			"tool_name": "Bash", "tool_use_id": fmt.Sprint(round),
			"tool_input": map[string]string{"command": "go test ./..."}, "tool_response": map[string]string{"stdout": stdout},
		})
	}
}

// fill checks that every hook's call arrived. It then adds the corpus to the same
// project, and a session for the next one to be told of.
func (h hooked) fill(s store) {
	s.catchUp()
	page := must(s.Events(h.ctx, runtime.EventsRequest{Types: []string{"agent.tool.observed"}, Limit: 1000}))
	require(page.Count == 2*hookRounds, "%d of %d captured calls were stored", page.Count, 2*hookRounds)

	events := slices.Clone(h.corpus.Events)
	for i := range events {
		events[i].Metadata = fmt.Appendf(nil, `{"project":%q,"session_id":"corpus-%d"}`, hookProject, i/100)
	}
	s.appendAll(events)
	h.hook(new(measure.Samples), "Stop", "up", map[string]any{"last_assistant_message": hookConclusion})
	h.hook(new(measure.Samples), "SessionEnd", "up", map[string]any{"reason": "other"})
	s.catchUp()
}

func (h hooked) start(round int, seconds *measure.Samples) {
	printed := h.hook(seconds, "SessionStart", fmt.Sprint("later-", round), map[string]any{"source": "startup"})
	require(bytes.Contains(printed, []byte(hookConclusion)), "the session was not told how the last one ended, but %q", printed)
}
