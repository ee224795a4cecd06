package main

import (
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/access"
)

func init() {
	serveFeatures = append(serveFeatures, func(_ *app, flags *pflag.FlagSet) func(*access.ServeConfig) error {
		redact := flags.Bool("redact", false, "remove <private> spans and credentials from every event, not only those of hooks, MCP and remember")
		return func(config *access.ServeConfig) error {
			config.Store.Capture.RedactAppends = *redact
			return nil
		}
	})
}
