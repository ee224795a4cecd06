package hookclient

import (
	"cmp"
	"io"
	"log/slog"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
)

// DaemonLogger is for the daemon that a hook starts.
func DaemonLogger(file io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: withoutContent}))
}

// withoutContent keeps events out of the daemon's file, which no erasure reaches.
// A provider's or a plugin's error may quote one, so only names and numbers pass.
func withoutContent(_ []string, attr slog.Attr) slog.Attr {
	if err, ok := attr.Value.Any().(error); ok {
		return slog.String(attr.Key, cmp.Or(hook.Cause(err), "withheld: see 'memrt status', or run 'memrt serve'"))
	}
	switch attr.Key {
	case slog.TimeKey, slog.LevelKey, slog.MessageKey, "tenant", "plugin", "provider", "route", "tool", "file", "offset", "kind", "stack":
		return attr
	}
	return slog.Attr{}
}
