package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/contracts/recording"
)

// recordCall is one call of `contract record`.
type recordCall struct {
	recording.Options
	file           string
	writer         []string
	builtin, check bool
	topic          topicFlags
}

func newContractRecord(a *app) *cobra.Command {
	var c recordCall
	cmd := &cobra.Command{
		Use:   "record [FILE] [-- COMMAND...]",
		Short: "Record what a writer really emits, for contract tests",
		Long: `Record a small sample of events that covers each shape of each type, into FILE
or to stdout. The events come from the store, from the daemon at --server,
from the Kafka topic at --source, or from COMMAND, which is run against a
throw-away daemon whose URL it finds in $MEMRT_SERVER.

With --check, FILE is read instead, and the command fails if the writer has
changed in a way that could break a reader. A new field or type does not fail.`,
		Example: `  memrt contract record testdata/orders.jsonl -- python3 writer.py
  memrt contract record testdata/orders.jsonl --check -- python3 writer.py
  memrt contract record testdata/live.jsonl --type 'order.*' --mask
  memrt contract record testdata/orders.jsonl --source kafka://localhost:9092/orders --mask`,
		Args: c.parse,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.Tenant = a.tenant
			if c.check {
				return c.compare(cmd.Context(), a)
			}
			return c.save(cmd.Context(), a)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&c.file, "output", "o", "", "the same as `FILE`")
	flags.BoolVar(&c.check, "check", false, "compare with FILE instead of writing it")
	flags.BoolVar(&c.builtin, "builtin", false, "record all that memrt's own writers emit")
	c.topic.add(flags, "record the topic at `kafka://BROKERS/TOPIC[?MAPPING]`")
	flags.StringArrayVar(&c.Types, "type", nil, "record this `TYPE`, or a prefix followed by *; may be repeated")
	flags.IntVar(&c.PerShape, "per-shape", 3, "keep `N` events of each shape")
	flags.BoolVar(&c.Mask, "mask", false, "replace values with stand-ins, keeping equality, formats and enums")
	flags.StringArrayVar(&c.Keep, "keep", nil, "do not mask the values at `PATH`, such as payload.status; may be repeated")
	flags.StringArrayVar(&c.Hide, "hide", nil, "mask `PATH` although it looks like an enum; may be repeated")
	return cmd
}

func (c *recordCall) parse(cmd *cobra.Command, args []string) error {
	dash := cmd.ArgsLenAtDash()
	if dash >= 0 {
		args, c.writer = args[:dash], args[dash:]
	}
	switch {
	case len(args) > 1 || len(args) == 1 && c.file != "":
		return usagef("unexpected argument %q. A writer's command goes after --", args[len(args)-1])
	case dash >= 0 && len(c.writer) == 0:
		return usagef("there is no command after --")
	case c.PerShape < 1:
		return usagef("--per-shape must be 1 or more")
	case !c.Mask && len(c.Keep)+len(c.Hide) > 0:
		return usagef("--keep and --hide need --mask")
	case c.builtin && (dash >= 0 || c.Mask || len(c.Types) > 0 || cmd.Flags().Changed("per-shape")):
		return usagef("--builtin records everything as it is, and takes no command, --type, --per-shape or --mask")
	case len(c.topic.urls) > 0 && (dash >= 0 || c.builtin):
		return usagef("record one of --source, --builtin and a command")
	case len(args) == 1:
		c.file = args[0]
	}
	if c.file == "-" {
		c.file = ""
	}
	if c.check && c.file == "" {
		return usagef("--check needs the FILE to compare with")
	}
	return nil
}

func (c *recordCall) record(ctx context.Context, a *app) (*recording.Recording, error) {
	switch topics, err := c.topic.requests(); {
	case err != nil:
		return nil, err
	case len(topics) > 1:
		return nil, usagef("record one topic at a time")
	case len(topics) == 1:
		return recording.FromTopic(ctx, topics[0], c.Options)
	case c.builtin:
		return recording.Builtin(ctx)
	case len(c.writer) > 0:
		writer := exec.CommandContext(ctx, c.writer[0], c.writer[1:]...)
		// Stdout may be the recording, so the writer's goes to stderr.
		writer.Stdin, writer.Stdout, writer.Stderr = a.stdin, a.stderr, a.stderr
		return recording.FromCommand(ctx, writer, c.Options)
	}
	memory, err := a.memory(ctx)
	if err != nil {
		return nil, err
	}
	return recording.FromLog(ctx, memory, c.Options)
}

func (c *recordCall) save(ctx context.Context, a *app) error {
	// `record writer.py`, for `record -- writer.py`, must not cost the script.
	if info, err := os.Stat(c.file); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if _, err := recording.ReadFile(c.file); err != nil {
			return fmt.Errorf("%s is not an events file, so it is left alone: delete it first, or name another. A writer's command goes after --", c.file)
		}
	}
	r, err := c.record(ctx, a)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := r.Write(&text); err != nil {
		return err
	}
	a.warn(r.Notes...)
	if r.Fault != "" {
		return errors.New("nothing was recorded. " + r.Fault)
	}
	if c.file == "" {
		_, err := a.stdout.Write(escapeJSON(text.Bytes()))
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(c.file), 0o777), os.WriteFile(c.file, text.Bytes(), 0o666)); err != nil {
		return fmt.Errorf("cannot save the recording: %w", err)
	}
	types := map[string]int{}
	for _, entry := range r.Entries {
		types[entry.Event.Type]++
	}
	return a.print(map[string]any{"file": c.file, "events": len(r.Entries), "types": types, "masked": c.Mask}, func(p *printer) {
		p.linef("Recorded %s of %s in %s.", count(len(r.Entries), "event"), count(len(types), "type"), c.file)
	})
}

func (c *recordCall) compare(ctx context.Context, a *app) error {
	committed, err := recording.ReadFile(c.file)
	if err != nil {
		return err
	}
	c.Mask = false
	fresh, err := c.record(ctx, a)
	if err != nil {
		return err
	}
	a.warn(fresh.Notes...)
	changes, additions := recording.Compare(committed, fresh), recording.Additions(committed, fresh)
	if fresh.Fault != "" {
		changes = append(changes, recording.Change{Message: fresh.Fault})
	}
	err = a.print(map[string]any{"ok": len(changes) == 0, "changes": changes, "additions": additions}, func(p *printer) {
		for _, addition := range additions {
			p.linef("%s %s", dim("note"), addition.Message)
		}
		for _, change := range changes {
			p.linef("%s %s", bad("FAIL"), change.Message)
		}
		if len(changes) == 0 {
			p.linef("The writer still has the shapes in %s.", c.file)
		} else {
			p.linef("The writer has moved away from %s, in %s. Record it again, and test its readers on the new file.", c.file, count(len(changes), "way"))
		}
	})
	return errors.Join(err, failIf(len(changes) > 0))
}
