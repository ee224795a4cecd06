package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/models"
	"github.com/memrt/memrt/runtime"
)

func newProvider(a *app) *cobra.Command {
	return withChildren(&cobra.Command{
		Use:   "provider",
		Short: "Show and check the models",
		Long: `Show and check the models that this environment names. A daemon has its own.

MEMRT_EMBEDDER and MEMRT_RERANKER each take one of:

  local                  the built-in model, which is the default
  local:MODEL-OR-FOLDER  another from Hugging Face, or from a folder
  openai:MODEL           an embedder at MEMRT_EMBEDDER_URL, with MEMRT_EMBEDDER_API_KEY
  exec:PATH              your own program, with MEMRT_EMBEDDER_SHA256 or MEMRT_RERANKER_SHA256
  none                   nothing; MEMRT_EMBEDDER=none turns both off`,
	}, newProviderServe(),
		command("list", "List the configured providers, without starting them", a.listProviders),
		newProviderCheck(a),
	)
}

func (a *app) listProviders(context.Context, []string) error {
	configured, err := models.FromEnv(nil, nil)
	if err != nil {
		return err
	}
	defer configured.Close()
	return a.print(configured.Settings, func(p *printer) {
		var rows [][]any
		for _, setting := range configured.Settings {
			source := cmp.Or(setting.Model, setting.Path)
			if setting.Host != "" {
				source += " at " + setting.Host
			}
			rows = append(rows, []any{bold(setting.Role), setting.Kind, source})
		}
		p.table([]string{"ROLE", "KIND", "SOURCE"}, rows)
	})
}

func newProviderServe() *cobra.Command {
	return &cobra.Command{
		Use:    "serve ROLE",
		Short:  "Run a built-in provider for the memrt that started this one",
		Hidden: true,
		RunE:   func(_ *cobra.Command, args []string) error { return models.Serve(args[0]) },
	}
}

func newProviderCheck(a *app) *cobra.Command {
	var multilingual bool
	cmd := command("check", "Fetch the models, and try each on a sentence", func(ctx context.Context, _ []string) error {
		return a.checkProviders(ctx, multilingual)
	})
	cmd.Flags().BoolVar(&multilingual, "multilingual", false, "also fetch the default model for other languages than English")
	return cmd
}

func (a *app) checkProviders(ctx context.Context, multilingual bool) error {
	if err := a.loadModels(nil); err != nil {
		return err
	}
	stop := a.showProgress(ctx, func(context.Context) ([]runtime.Work, error) { return nil, nil })
	checks := a.models.Check(ctx)
	if multilingual {
		checks = append(checks, a.models.CheckCompanion(ctx))
	}
	stop()
	if err := ctx.Err(); err != nil {
		return err
	}
	failed := slices.ContainsFunc(checks, func(c models.Check) bool { return c.Reason != "" })
	return errors.Join(a.print(checks, func(p *printer) { printProviderChecks(p, checks) }), failIf(failed))
}

func printProviderChecks(p *printer, checks []models.Check) {
	for _, c := range checks {
		switch {
		case c.Reason != "":
			p.labelled(bad(c.Role+":"), c.Reason)
		case c.Status == "off":
			p.labelled(dim(c.Role+":"), "off")
		case c.Dimensions > 0:
			p.linef("%s %s, %d dimensions, %.1f ms (%.0f ms the first time)", good(c.Role+":"), c.Model, c.Dimensions, c.NextCallMillis, c.FirstCallMillis)
		default:
			p.linef("%s %s, %.1f ms (%.0f ms the first time)", good(c.Role+":"), c.Model, c.NextCallMillis, c.FirstCallMillis)
		}
	}
}
