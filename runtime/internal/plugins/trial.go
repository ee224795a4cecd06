package plugins

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/sdk/abi"
)

// TrialRequest tries a plugin on given events, apart from any store.
type TrialRequest struct {
	Module []byte
	// Events are admitted as an append would, into one tenant. A missing id or
	// time is filled in the same way each time, so that answers can be compared.
	Events []event.Event
	// CacheDir is as in [Options].
	CacheDir string
}

// Conditions vary one run of a [Trial]. The zero value is how a store runs a plugin.
type Conditions struct {
	// BatchEvents is the most events in one call.
	BatchEvents int
	// Seed starts the plugin's random numbers, and so its map order.
	Seed uint64
	// RestoreAfter lists offsets after which the plugin moves to a new instance
	// by way of a checkpoint, or of its segments. If it cannot, the error is a RestoreError.
	RestoreAfter []uint64
	// Withhold lists offsets that the plugin is not given. The rest keep theirs.
	Withhold []uint64
	// Questions are asked at the end.
	Questions []reads.Question
	// Allow, unless nil, is the bitmap for the queries that honour one.
	Allow []uint64
	// AsOf, unless zero, is the offset for the queries that declare as_of.
	AsOf uint64
	// KeepMemory never sets back the memory of a plugin with tables, so that queries see what
	// its handlers left there. The plugin must trap on no event.
	KeepMemory bool
	// Rows asks for Outcome.Rows.
	Rows bool
}

// TableRow is one row that a run of a [Trial] has left.
type TableRow struct {
	Table, Key string
	Value      json.RawMessage
	// Misfit is set in place of Value, and says where the row breaks its table's schema.
	Misfit string
}

// Outcome is what one run of a [Trial] did.
type Outcome struct {
	// Replies answer Conditions.Questions in turn.
	Replies []Reply
	// DeadLetters are all of them: a trial goes on past a dead letter whatever the
	// plugin's policy, unless fuel or memory ran out.
	DeadLetters []DeadLetter
	// Drift lists the events that were meant for the plugin, and that it was not given, with no dead letter.
	Drift    []Drift
	Arrivals []Arrivals
	Folded   uint64
	Fuel     uint64
	// StartBytes is the plugin's memory before the first event, and EndBytes after the last.
	StartBytes, EndBytes uint64
	// Log is the end of what the plugin printed.
	Log string
	// Rows are in the order of the tables, and then of their keys.
	Rows []TableRow
}

// Drift is one way in which a [Trial]'s events miss a declaration.
type Drift struct {
	// Field is empty if a type seems to have been renamed.
	EventType, Field string
	// Message continues a sentence about the plugin.
	Message string
}

// Reply is a trial's answer to one question.
type Reply struct {
	Result json.RawMessage
	// Error is set in place of Result. Fault means that the plugin trapped or
	// broke the ABI, rather than returning an error of its own.
	Error string
	Fault bool
	// Repeats says whether asking again, without the usual reset of the plugin's
	// memory, gave the same reply.
	Repeats bool
}

// Trial is a plugin and a throw-away log to run it on, in the real sandbox.
// Package contracts is built on it. It is safe for concurrent use.
type Trial struct {
	log    *storage.Log
	engine *projection.Engine
	plugin *projection.Plugin
	events []event.Event
}

// Try prepares a trial, which must be closed.
func Try(ctx context.Context, request TrialRequest) (*Trial, error) {
	config := storage.Config{InMemory: true, CacheDir: request.CacheDir}.WithDefaults()
	l, err := storage.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	box := sandbox.NewEngine(filepath.Join(config.CacheDir, storage.CompiledDir), setup.BuiltinHashes()...)
	t := &Trial{log: l, engine: projection.New(projection.Config{
		Log: l, Sandbox: box, FS: config.Files, Dir: config.Dir, Logger: config.Logger,
		MemoryBytes: func(string) uint64 { return DefaultMemoryBytes }, ResidentBytes: DefaultMemoryBytes, IdleAfter: time.Hour,
	})}
	if err = t.fill(ctx, request.Events); err == nil {
		t.plugin, err = load(ctx, box, request.Module, DefaultMemoryBytes)
	}
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Describe checks a module as an install would, and returns its manifest.
func Describe(ctx context.Context, module []byte) (*abi.Manifest, error) {
	t, err := Try(ctx, TrialRequest{Module: module})
	if err != nil {
		return nil, err
	}
	return t.Manifest(), t.Close()
}

// fill stores the events one by one. Unlike an append, it takes the runtime's
// own events, so that plugins which read them can be tried too.
func (t *Trial) fill(ctx context.Context, events []event.Event) error {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for i, e := range events {
		e.ID = cmp.Or(e.ID, fmt.Sprintf("event-%d", i+1))
		e.TenantID, e.ExpectedOffset, e.ExpectedVersion = event.DefaultTenant, nil, nil
		if e.RecordedAt.IsZero() {
			e.RecordedAt = start.Add(time.Duration(i) * time.Second)
		}
		err := e.Normalize()
		if err == nil {
			err = ingest.CheckPayload(&e, schema.Builtins()[e.Type])
		}
		if err == nil {
			_, err = t.log.Append(ctx, event.DefaultTenant, []event.Event{e})
		}
		if err != nil {
			return fault.AtIndex(err, i)
		}
	}
	for e, err := range t.log.Read(ctx, event.DefaultTenant, log.Filter{}) {
		if err != nil {
			return err
		}
		t.events = append(t.events, e)
	}
	return nil
}

// Manifest returns what the plugin declares.
func (t *Trial) Manifest() *abi.Manifest { return t.plugin.Manifest }

// Events returns the events as the trial's log holds them.
func (t *Trial) Events() []event.Event { return slices.Clone(t.events) }

// Close frees the trial. No run may be under way.
func (t *Trial) Close() error {
	t.engine.Close()
	return errors.Join(t.engine.Sandbox.Close(), t.log.Close())
}

// Run folds the events into a new instance of the plugin, and asks it questions.
func (t *Trial) Run(ctx context.Context, c Conditions) (Outcome, error) {
	run, err := t.engine.Try(ctx, t.plugin, event.DefaultTenant, projection.Conditions{
		BatchEvents: c.BatchEvents, Seed: c.Seed, RestoreAfter: c.RestoreAfter, Withhold: c.Withhold, KeepMemory: c.KeepMemory,
	})
	if err != nil {
		return Outcome{}, err
	}
	defer run.Close()
	report := run.Report()
	outcome := Outcome{
		DeadLetters: deadLetters(t.plugin.Name(), &report.State), Arrivals: arrivals(t.plugin.Binder, &report.State),
		Folded: report.State.Folded, Fuel: report.State.Fuel,
		StartBytes: run.StartBytes, EndBytes: report.MemoryBytes, Log: report.Output,
	}
	found, err := run.Drift(ctx)
	if err != nil {
		return Outcome{}, err
	}
	for _, d := range found {
		if d.Loses {
			outcome.Drift = append(outcome.Drift, Drift{d.EventType, d.Field, d.Message})
		}
	}
	var allow []byte
	if c.Allow != nil {
		if allow, err = roaring64.BitmapOf(c.Allow...).ToBytes(); err != nil {
			return Outcome{}, err
		}
	}
	for _, q := range c.Questions {
		reply, err := t.ask(ctx, run, q, allow, c.AsOf)
		if err != nil {
			return Outcome{}, err
		}
		outcome.Replies = append(outcome.Replies, reply)
	}
	if c.Rows {
		outcome.Rows, err = t.rows(run)
	}
	return outcome, err
}

func (t *Trial) rows(run *projection.Run) (rows []TableRow, _ error) {
	for i, table := range t.Manifest().Tables {
		err := run.Rows(i, func(key, encoded []byte) {
			value, mismatch := t.plugin.RowJSON(i, encoded)
			row := TableRow{Table: table.Name, Key: string(key), Value: value}
			if mismatch != nil {
				row.Misfit = mismatch.Error()
			}
			rows = append(rows, row)
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (t *Trial) ask(ctx context.Context, run *projection.Run, q reads.Question, allow []byte, asOf uint64) (Reply, error) {
	if declared := t.Manifest().Query(q.Query); declared == nil || !declared.Allow {
		allow = nil
	}
	request, err := t.plugin.QueryRequest(q.Query, q.Arguments, allow)
	if err != nil {
		return Reply{}, fault.Invalid("%w", err)
	}
	if asOf > 0 && t.Manifest().Query(q.Query).AsOf {
		request = abi.AppendSection(request, abi.TagAsOf, binary.LittleEndian.AppendUint64(nil, asOf))
	}
	result, repeats, err := run.Ask(ctx, request)
	_, refused := errors.AsType[bind.Refusal](err)
	_, faulted := errors.AsType[*sandbox.Fault](err)
	if refused || faulted {
		return Reply{Error: err.Error(), Fault: faulted, Repeats: repeats}, nil
	}
	return Reply{Result: result, Repeats: repeats}, err
}
