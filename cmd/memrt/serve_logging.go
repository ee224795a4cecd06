package main

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime/owner"
)

func serveLogging(a *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	var level slog.Level
	var asJSON bool
	flags.Var(parsed(func(text string) error {
		if asJSON = text == "json"; !asJSON && text != "text" {
			return errors.New("give text or json")
		}
		return nil
	}), "log-format", "write the daemon's messages in this `FORMAT`, text or json (default text)")
	flags.Var(parsed(func(text string) error {
		if level.UnmarshalText([]byte(text)) != nil {
			return errors.New("give debug, info, warn or error")
		}
		return nil
	}), "log-level", "write messages from this `LEVEL` up: debug, which has each request, info, warn or error (default info)")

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
