package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/cmd/memrt/internal/transcript"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// Run imports the job's files. It returns what it has stored, even with an error, and a repeat goes on from there.
func (j *Job) Run(ctx context.Context, memory owner.Memory) (Total, error) {
	rules, err := hook.LoadRules(j.Target.Data)
	if err != nil {
		return Total{}, err
	}
	if j.Format == foreign.Markdown {
		return j.importMarkdown(ctx, memory, rules)
	}
	h := &history{
		turnBatch: turnBatch{
			Job: j, memory: memory, sessions: map[string]bool{}, skipped: idSet{}, projects: map[string]string{},
			workdirs: workdirs{origins: map[string]string{}, checkouts: map[string]repository.Repository{}},
		},
		rules: rules, places: map[string]place{}, began: map[string]string{},
		reader: map[foreign.Format]transcript.Reader{
			foreign.ClaudeCode: transcript.ClaudeCode, foreign.Codex: transcript.Codex, foreign.ChatGPT: transcript.ChatGPT,
		}[j.Format],
	}
	err = h.run(ctx)
	return h.total, err
}

// history reads transcripts one at a time, and holds no more of them than a batch.
type history struct {
	turnBatch
	rules  hook.Rules
	reader transcript.Reader
	// places holds what is known of each working directory.
	places map[string]place
	// began holds each session's first working directory.
	began map[string]string
}

type place struct {
	repository.Repository
	excluded bool
}

func (h *history) run(ctx context.Context) error {
	files, err := h.inOrder(ctx)
	if err == nil {
		err = h.findSkipped(ctx, files)
	}
	if err != nil {
		return err
	}
	for _, f := range files {
		err := f.read(&h.doneBytes, func(text io.Reader) error { return h.addTurns(ctx, f.name, text) })
		if err != nil {
			return err
		}
	}
	return h.flush(ctx)
}

// inOrder returns the files that hold a conversation, the oldest first. Those of subagents
// come before all others, so that a session's last step is its own agent's.
func (h *history) inOrder(ctx context.Context) (files []file, _ error) {
	starts := map[string]time.Time{}
	var refusal error
	for _, f := range h.files {
		first, unreadable, err := h.firstTurn(&f)
		h.workdirs.learn(first.Dir, first.Origin)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			h.doneBytes.Add(uint64(f.sizeBytes))
			err = fmt.Errorf("%s: %w", f.name, err)
			refusal = cmp.Or(refusal, err)
			h.total.Unreadable += unreadable
			if !errors.Is(err, errNoTurns) {
				h.total.passOver(err)
			}
		case first.Subagent:
			files = append(files, f)
		default:
			files, starts[f.name] = append(files, f), first.Time
			h.began[first.Session] = first.Dir
		}
	}
	if len(files) == 0 {
		h.total = Total{}
		return nil, refusal
	}
	slices.SortStableFunc(files, func(a, b file) int { return starts[a.name].Compare(starts[b.name]) })
	return files, nil
}

var errNoTurns = errors.New("it holds no conversation")

// firstTurn also counts the faults before it. A file that cannot be opened has one, and one that is plainly of another format none.
func (h *history) firstTurn(f *file) (first transcript.Turn, unreadable int, _ error) {
	var other error
	if err := f.peek(func(text io.Reader) error { other = checkFormat(text, h.Format); return nil }); err != nil {
		return first, 1, err
	} else if other != nil {
		return first, 0, fmt.Errorf("this is not in the format %s: %w", h.Format, other)
	}
	err := f.peek(func(text io.Reader) (fault error) {
		for turn, err := range h.reader(text) {
			if err == nil {
				first = turn
				return nil
			}
			fault = cmp.Or(fault, err)
			if !errors.Is(err, transcript.ErrUnfinished) {
				unreadable++
			}
		}
		if fault == nil {
			return errNoTurns
		}
		return fmt.Errorf("this is not in the format %s, or nothing in it can be read: %w", h.Format, fault)
	})
	return first, unreadable, err
}

func (h *history) addTurns(ctx context.Context, name string, text io.Reader) error {
	for turn, err := range h.reader(text) {
		kept := false
		if err == nil {
			kept, err = h.admit(&turn)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, transcript.ErrUnfinished):
			h.total.passOver(fmt.Errorf("%s: %w", name, err))
		case err != nil:
			h.total.Unreadable++
			h.total.passOver(fmt.Errorf("%s: %w", name, err))
		case kept && h.Format != foreign.ChatGPT && h.rules.WasPaused(turn.Time):
			h.total.Paused++
		case kept:
			if err := h.add(ctx, turn); err != nil {
				return err
			}
		default:
			h.total.Excluded++
		}
	}
	return nil
}

// admit places a turn as a hook would, and reports whether the rules of capture let it in.
func (h *history) admit(t *transcript.Turn) (bool, error) {
	if t.Dir != "" {
		dir := t.Dir
		h.began[t.Session] = cmp.Or(h.began[t.Session], dir)
		here, began := h.placeOf(dir), h.placeOf(h.began[t.Session])
		// A session stays in the project that it began in. Another worktree has a root of its own.
		t.Dir, t.Root = h.began[t.Session], began.Root
		if here.Home == began.Home {
			t.Root = here.Root
		}
		if here.excluded || began.excluded || h.rules.Touches(dir, &t.Observation) {
			return false, nil
		}
	} else if h.Project == "" && h.Format != foreign.ChatGPT {
		return false, &event.LineError{Line: t.Line, Err: errors.New("it names no working directory: give --project")}
	}
	err := checkTurn(t)
	return err == nil, err
}

func checkTurn(t *transcript.Turn) error {
	checked := t.Observation
	checked.Project = "named when it is stored"
	if err := checked.Check(); err != nil {
		return &event.LineError{Line: t.Line, Err: err}
	}
	return nil
}

func (h *history) placeOf(dir string) place {
	at, known := h.places[dir]
	if !known {
		at.Repository = h.workdirs.holding(dir)
		at.excluded = h.rules.Excluding(at.Repository) != ""
		h.places[dir] = at
	}
	return at
}
