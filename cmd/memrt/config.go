package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func init() { register("", newConfig) }

// shownSetting is a line of "memrt config".
type shownSetting struct {
	Key      string   `json:"key"`
	Variable string   `json:"variable"`
	Values   []string `json:"values,omitempty"`
	Origin   string   `json:"origin,omitempty"`
}

func newConfig(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Check the config file, and show what it and the environment set",
		Long: `Every global flag is a key of the config file, and every flag of serve a key under
[serve]. A variable outranks the file, and a flag outranks both.`,
		GroupID: groupOperate,
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			shown := a.shownSettings(all)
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

func (a *app) shownSettings(all bool) []shownSetting {
	userInfo := regexp.MustCompile(`://.*@`)
	shown, settings := []shownSetting{}, allSettings()
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		s := shownSetting{Key: key, Variable: settings[key].variable()}
		if i := slices.IndexFunc(a.settings, func(c chosen) bool { return c.key() == key }); i >= 0 {
			s.Origin = a.settings[i].origin
			for _, value := range a.settings[i].values {
				if strings.HasSuffix(key, "api-key") || strings.HasSuffix(key, "password") {
					value = "(hidden)"
				}
				s.Values = append(s.Values, userInfo.ReplaceAllString(value, "://(hidden)@"))
			}
		}
		if all || s.Origin != "" {
			shown = append(shown, s)
		}
	}
	return shown
}
