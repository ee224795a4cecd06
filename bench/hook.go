package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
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

func benchHook(ctx context.Context, r *run) (rows []measure.Row, err error) {
	h := hooked{r, r.path("memrt"), r.options("hooked")}
	h.options.CacheDir = r.path("cache", "memrt")
	if _, err := output(exec.CommandContext(ctx, "go", "build", "-o", h.binary, "./cmd/memrt")); err != nil {
		return nil, err
	}
	against := func(work string, rounds int, bound float64, turn measure.Turn) error {
		seconds, err := measure.Interleave(rounds, turn, func(_ int, seconds *measure.Samples) error {
			return seconds.Time(exec.CommandContext(ctx, "node", "-e", "0").Run)
		})
		if err == nil {
			rows = append(rows, measure.Row{
				Work: work, Figure: seconds[0].Median(), Unit: measure.Seconds,
				Peer: "`node -e 0`", PeerFigure: seconds[1].Median(), Target: measure.AtMost(bound),
			})
		}
		return err
	}
	if err := against("Capturing hook, daemon down", hookRounds, 0.5, h.capture(ctx, "down")); err != nil {
		return rows, err
	}
	err = withStore(ctx, h.options, func(store *runtime.Store) error {
		if _, err := settle(ctx, store); err != nil {
			return err
		}
		if err := against("Capturing hook, daemon up", hookRounds, 0.5, h.capture(ctx, "up")); err != nil {
			return err
		}
		return h.fill(ctx, store)
	})
	if err == nil {
		err = against("Context at a session's start, daemon down", startRounds, 25, h.start(ctx))
	}
	return rows, err
}

// hook times one run of the binary.
func (h hooked) hook(ctx context.Context, seconds *measure.Samples, name, session string, fields map[string]any) (printed []byte, err error) {
	fields["hook_event_name"], fields["session_id"], fields["cwd"] = name, session, h.dir
	input, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, h.binary, "hook", "--data", h.options.Dir)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+h.path("cache"), "MEMRT_AUTOSTART=0", "MEMRT_PROJECT="+hookProject)
	err = seconds.Time(func() (err error) {
		printed, err = output(cmd)
		return err
	})
	return printed, err
}

func (h hooked) capture(ctx context.Context, session string) measure.Turn {
	stdout := strings.Repeat("ok  \texample.com/shop/importer\t0.412s\tcoverage: 81.5% of statements\n", 60)
	return func(round int, seconds *measure.Samples) error {
		_, err := h.hook(ctx, seconds, "PostToolUse", session, map[string]any{
			"tool_name": "Bash", "tool_use_id": fmt.Sprint(round),
			"tool_input": map[string]string{"command": "go test ./..."}, "tool_response": map[string]string{"stdout": stdout},
		})
		return err
	}
}

// fill checks that every hook's call arrived. It then adds the corpus to the same
// project, and a session for the next one to be told of.
func (h hooked) fill(ctx context.Context, store *runtime.Store) error {
	if _, err := settle(ctx, store); err != nil {
		return err
	}
	page, err := store.Events(ctx, runtime.EventsRequest{Types: []string{"agent.tool.observed"}, Limit: 1000})
	if err != nil || page.Count != 2*hookRounds {
		return errors.Join(err, fmt.Errorf("%d of %d captured calls were stored", page.Count, 2*hookRounds))
	}
	events := make([]event.Event, len(h.corpus.Events))
	for i, e := range h.corpus.Events {
		e.Metadata = fmt.Appendf(nil, `{"project":%q,"session_id":"corpus-%d"}`, hookProject, i/100)
		events[i] = e
	}
	if err := (indexes{}).appendAll(ctx, store, events); err != nil {
		return err
	}
	_, stopErr := h.hook(ctx, new(measure.Samples), "Stop", "up", map[string]any{"last_assistant_message": hookConclusion})
	_, endErr := h.hook(ctx, new(measure.Samples), "SessionEnd", "up", map[string]any{"reason": "other"})
	_, err = settle(ctx, store)
	return errors.Join(stopErr, endErr, err)
}

func (h hooked) start(ctx context.Context) measure.Turn {
	return func(round int, seconds *measure.Samples) error {
		printed, err := h.hook(ctx, seconds, "SessionStart", fmt.Sprint("later-", round), map[string]any{"source": "startup"})
		if err == nil && !bytes.Contains(printed, []byte(hookConclusion)) {
			err = fmt.Errorf("the session was not told how the last one ended, but %q", printed)
		}
		return err
	}
}
