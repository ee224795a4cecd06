package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/settings"
)

func newConfig(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Check the config file, and show what it and the environment set",
		Long: `Every global flag is a key of the config file, and every flag of serve a key under
[serve]. A variable outranks the file, and a flag outranks both.`,
		RunE: func(*cobra.Command, []string) error {
			shown := []settings.Setting{}
			for _, s := range a.settings {
				if all || s.Origin != "" {
					shown = append(shown, s.WithoutSecrets())
				}
			}
			return a.print(map[string]any{"file": a.config.Path, "found": a.config.Found, "settings": shown}, func(p *printer) {
				if !a.config.Found {
					a.notes.linef("There is no config file at %s.", a.config.Path)
				}
				var rows [][]any
				for _, s := range shown {
					rows = append(rows, []any{s.Key, s.Variable, strings.Join(s.Values, " "), dim(s.Origin)})
				}
				if len(rows) > 0 {
					p.table([]string{"KEY", "VARIABLE", "VALUE", "FROM"}, rows)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the keys that are not set too")
	return cmd
}
