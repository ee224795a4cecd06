package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/scaffold"
	"github.com/memrt/memrt/contracts/recording"
	"github.com/memrt/memrt/runtime"
)

func newPluginNew(a *app) *cobra.Command {
	var options scaffold.Options
	languages := scaffold.Languages()
	cmd := &cobra.Command{
		Use:   "new DIR",
		Short: "Start a plugin",
		Long: `Write a small working plugin into DIR, with its tests, a CI script and a copy of
the SDK. In Go it builds with no network. Nothing is overwritten.`,
		Example: "  memrt plugin new tickets",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case args[0] == "":
				return usagef("DIR is empty")
			case !slices.Contains(languages, options.Language):
				return usagef("--lang is one of %s, not %q", strings.Join(languages, ", "), options.Language)
			}
			return a.startPlugin(cmd.Context(), args[0], options)
		},
	}
	cmd.Flags().StringVar(&options.Language, "lang", languages[0], "write it in `LANGUAGE`: "+strings.Join(languages, ", "))
	cmd.Flags().Var(nonEmpty(&options.Name), "name", "give the plugin this `NAME` (default: made from DIR's)")
	return cmd
}

func (a *app) startPlugin(ctx context.Context, dir string, options scaffold.Options) (err error) {
	store, err := runtime.Open(ctx, runtime.Options{InMemory: true, Lazy: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	builtins, err := store.Plugins(ctx)
	if err != nil {
		return err
	}
	if options.Events, err = rememberNotes(ctx, store); err != nil {
		return fmt.Errorf("record events for the plugin's test: %w", err)
	}
	name, err := scaffold.New(dir, options)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(builtins, func(p runtime.Plugin) bool { return p.Name == name }) {
		a.warn(name + " is the name of a built-in plugin, which installing this one would replace")
	}
	return a.print(map[string]string{"name": name, "dir": dir, "lang": options.Language}, func(p *printer) {
		p.linef("Started the plugin %s in %s. From there:", bold(name), dir)
		p.linef("  memrt plugin build . -o %s.wasm", name)
		p.linef("  memrt contract test %s.wasm", name)
		p.linef("  memrt plugin install %s.wasm", name)
	})
}

// rememberNotes returns what the real writer makes of the scaffold's notes.
func rememberNotes(ctx context.Context, store *runtime.Store) ([]byte, error) {
	for _, note := range scaffold.Notes() {
		if _, err := store.Remember(ctx, runtime.RememberRequest{Text: note.Text, Domain: note.Domain}); err != nil {
			return nil, err
		}
	}
	recorded, err := recording.FromLog(ctx, store, recording.Options{PerShape: len(scaffold.Notes())})
	if err != nil {
		return nil, err
	}
	var lines bytes.Buffer
	err = recorded.Write(&lines)
	return lines.Bytes(), err
}
