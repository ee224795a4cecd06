package importer

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/cmd/memrt/internal/transcript"
	"github.com/memrt/memrt/internal/parts"
	"github.com/memrt/memrt/internal/shell"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// A batch is sent when it reaches either of these.
const (
	batchTurns = 1000
	batchBytes = 4 << 20
)

// turnBatch stores those of a history's turns that are new.
type turnBatch struct {
	*Job
	memory owner.Memory
	total  Total
	// sessions holds those that were skipped whole.
	sessions map[string]bool
	// skipped holds their turns, which other sessions may have copies of.
	skipped  idSet
	workdirs workdirs
	// projects holds that of each working directory.
	projects map[string]string

	turns     []transcript.Turn
	sizeBytes int
}

func (b *turnBatch) add(ctx context.Context, t transcript.Turn) error {
	if b.sessions[t.Session] || t.IsOwnCall() || shell.RunsMemrt(t.CommandLine()) {
		return nil
	}
	b.turns, b.sizeBytes = append(b.turns, t), b.sizeBytes+len(t.Text)+len(t.Title)+len(t.Input)+len(t.Output)
	if len(b.turns) < batchTurns && b.sizeBytes < batchBytes {
		return nil
	}
	return b.flush(ctx)
}

func (b *turnBatch) flush(ctx context.Context) error {
	turns, err := b.newTurns(ctx)
	b.turns, b.sizeBytes = nil, 0
	switch {
	case err != nil || len(turns) == 0:
		return err
	case b.DryRun:
		b.total.Appended += len(turns)
		return nil
	case b.Format == foreign.ChatGPT:
		return b.appendMessages(ctx, turns)
	default:
		return b.capture(ctx, turns)
	}
}

// newTurns returns them sanitised, so that no secret travels to a server.
func (b *turnBatch) newTurns(ctx context.Context) (turns []transcript.Turn, _ error) {
	request := runtime.CheckHistoryRequest{Tenant: b.Tenant, Prefix: transcript.IDPrefix, Items: make([]runtime.HistoryItem, len(b.turns))}
	for i, t := range b.turns {
		request.Items[i] = runtime.HistoryItem{ID: t.ID, Session: t.Session}
	}
	checked, err := b.memory.CheckHistory(ctx, request)
	b.total.StoredIn = slices.Compact(slices.Sorted(slices.Values(append(b.total.StoredIn, checked.Projects...))))
	for i, state := range checked.States {
		switch t := &b.turns[i]; {
		case b.sessions[t.Session]:
		case state == runtime.HistoryCaptured:
			b.sessions[t.Session] = true
			b.total.CapturedSessions++
		case state == runtime.HistoryForgotten:
			b.sessions[t.Session] = true
			b.total.ForgottenSessions++
		case state == runtime.HistoryNew && !b.skipped.has(t.ID):
			t.Sanitise()
			if !t.IsEmpty() {
				t.Project = b.projectAt(t.Dir)
				turns = append(turns, *t)
				b.total.addProject(t.Project)
			}
		default:
			b.total.Duplicates++
		}
	}
	return turns, err
}

func (b *turnBatch) projectAt(dir string) string {
	if b.Project != "" || dir == "" {
		return b.Project
	}
	if b.projects[dir] == "" {
		b.projects[dir] = b.projectOf(b.workdirs.holding(dir))
	}
	return b.projects[dir]
}

func (b *turnBatch) capture(ctx context.Context, turns []transcript.Turn) error {
	request := runtime.CaptureRequest{Tenant: b.Tenant}
	for _, t := range turns {
		request.Observations = append(request.Observations, t.Observation)
	}
	captured, err := b.memory.Capture(ctx, request)
	if err != nil {
		return err
	}
	b.total.add(runtime.Appended{Appended: captured.Captured, Duplicates: captured.Duplicates, LastOffset: captured.LastOffset})
	return nil
}

// appendMessages stores a chat, which has no steps to shape and no project of its own.
func (b *turnBatch) appendMessages(ctx context.Context, turns []transcript.Turn) error {
	events := make([]event.Event, len(turns))
	for i, t := range turns {
		message := event.MessageRecorded{Speaker: "assistant", Text: t.Text}
		metadata := map[string]any{"source": b.Format, "session_id": t.Session}
		if t.Kind == capture.Prompt {
			message.Speaker, metadata["origin"] = "user", event.StandingUser
		}
		for name, value := range map[string]string{"project": t.Project, "title": t.Title} {
			if strings.TrimSpace(value) != "" {
				metadata[name] = value
			}
		}
		if t.Redacted {
			metadata["redacted"] = true
		}
		e, err := event.New("session:"+t.Session, message)
		if err != nil {
			return err
		}
		e.ID, e.Timestamp = t.ID, t.Time
		e.Metadata, _ = json.Marshal(metadata) // It has only strings and a boolean.
		if err := runtime.RedactImported(&e); err != nil {
			return err
		}
		events[i] = e
	}
	return parts.Store(events, func(part []event.Event) error {
		appended, err := b.memory.Append(ctx, b.Tenant, part...)
		b.total.add(appended)
		return err
	})
}
