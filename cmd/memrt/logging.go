package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime/owner"
)

// notices shows what the store logs during a short command, such as a recovery,
// as ordinary warnings.
type notices struct {
	app   *app
	attrs []slog.Attr
}

func (notices) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (n notices) Handle(_ context.Context, record slog.Record) error {
	record = record.Clone()
	record.AddAttrs(n.attrs...)
	var details []string
	for attr := range record.Attrs {
		if attr.Key == "plugin" && record.Level >= slog.LevelError {
			return nil // A projection that has stopped says so in every answer.
		}
		details = append(details, attr.String())
	}
	if len(details) > 0 {
		record.Message += " (" + strings.Join(details, ", ") + ")"
	}
	n.app.warn(record.Message)
	return nil
}

func (n notices) WithAttrs(attrs []slog.Attr) slog.Handler {
	return notices{n.app, slices.Concat(n.attrs, attrs)}
}

func (n notices) WithGroup(string) slog.Handler { return n }

func serveLogging(a *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	var level slog.Level
	var asJSON bool
	flags.Var(parsed(func(text string) error {
		asJSON = text == "json"
		if !asJSON && text != "text" {
			return errors.New("give text or json")
		}
		return nil
	}), "log-format", "write the daemon's messages in this `FORMAT`, text or json (default text)")
	flags.Var(logLevel(&level), "log-level", "write messages from this `LEVEL` up: debug, which has each request, info, warn or error (default info)")

	return func(config *owner.ServeConfig) error {
		options := &slog.HandlerOptions{Level: level}
		config.Store.Logger = slog.New(slog.NewTextHandler(a.stderr, options))
		if asJSON {
			config.Store.Logger = slog.New(slog.NewJSONHandler(a.stderr, options))
			*a.notes = printer{writer: loggedNotes{config.Store.Logger}}
		}
		return nil
	}
}

// loggedNotes turns the lines that are meant for people into records, so that
// all of stderr is JSON.
type loggedNotes struct{ logger *slog.Logger }

func (n loggedNotes) Write(line []byte) (int, error) {
	text, level := strings.TrimSpace(string(line)), slog.LevelInfo
	if rest, ok := strings.CutPrefix(text, "memrt: "); ok {
		text, level = rest, slog.LevelError
	} else if rest, ok := strings.CutPrefix(text, "warning: "); ok {
		text, level = rest, slog.LevelWarn
	}
	n.logger.Log(context.Background(), level, text)
	return len(line), nil
}
