package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newToken(a *app) *cobra.Command {
	return withChildren(&cobra.Command{Use: "token", Short: "Say who may use the daemon, and for what"},
		newTokenCreate(a), newTokenRevoke(a),
		command("list", "List the tokens of every tenant, or of --tenant", a.listTokens),
	)
}

func newTokenCreate(a *app) *cobra.Command {
	var request runtime.TokenRequest
	var rights, origins []string
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and show its secret once",
		Long: `Make a token for one tenant, for an admin of the whole store, or for metrics alone.
The secret goes to stdout, and is not kept. From the first token on, every call over
TCP needs one.`,
		Example: `  memrt token create ops --all-tenants
  memrt token create prometheus --rights metrics
  memrt token create support-bot --tenant acme --project helpdesk --expires 90d
  memrt token create deployer --rights write --origin tool --source deploy`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.AllTenants && !cmd.Flags().Changed("rights") {
				rights = []string{string(runtime.RightAdmin)}
			}
			request.Tenant, request.Name = a.tenant, args[0]
			if (request.AllTenants || slices.Contains(rights, string(runtime.RightMetrics))) && !cmd.Flags().Changed("tenant") {
				request.Tenant = "" // It is only the config file's default.
			}
			request.Rights, request.Origins = convert(request.Rights, rights), convert(request.Origins, origins)
			return show(cmd.Context(), a, owner.Memory.CreateToken, request, func(p *printer, made runtime.NewToken) {
				a.notes.table(nil, tokenRows(&made.Token))
				a.notes.linef("This is the only time that the secret is shown:")
				p.linef("%s", made.Secret)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&rights, "rights", []string{"read", "write"}, "grant these `RIGHTS`, of read, write, approve and admin, or metrics alone")
	flags.BoolVar(&request.AllTenants, "all-tenants", false, "make an admin of the whole store")
	flags.StringArrayVar(&request.Projects, "project", nil, "keep it to this `PROJECT`; repeatable")
	flags.Var(each(&origins), "origin", "believe its events that claim this `ORIGIN`, user or tool; repeatable")
	flags.Var(each(&request.Sources), "source", "believe its events that claim this `SOURCE`, or any for *; repeatable")
	flags.Var(expiry(&request.ExpiresAt), "expires", "end it `WHEN`: in 90d or 12h, or at an RFC 3339 time")
	return cmd
}

// convert appends strings to a list of another string type.
func convert[To, From ~string](to []To, from []From) []To {
	for _, item := range from {
		to = append(to, To(item))
	}
	return to
}

func expiry(target *time.Time) parsed {
	return func(text string) (err error) {
		digits, inDays := strings.CutSuffix(text, "d")
		if days, err := strconv.ParseUint(digits, 10, 16); inDays && err == nil {
			*target = time.Now().AddDate(0, 0, int(days))
		} else if lifetime, err := time.ParseDuration(text); err == nil {
			*target = time.Now().Add(lifetime)
		} else if *target, err = instant.Parse(text); err != nil {
			return errors.New("give a lifetime such as 90d or 12h, or a time such as 2030-01-31T00:00:00Z")
		}
		return nil
	}
}

func tokenRows(t *runtime.Token) [][]any {
	return [][]any{
		{dim("Token"), t.Writer()},
		{dim("Tenant"), tokenTenant(t)},
		{dim("Projects"), tokenProjects(t)},
		{dim("Rights"), joinOr(convert([]string{}, t.Rights), "none")},
		{dim("Origins"), joinOr(convert([]string{"agent"}, t.Origins), "")},
		{dim("Sources"), joinOr(t.Sources, "none")},
		{dim("State"), tokenState(t)},
	}
}

func tokenTenant(t *runtime.Token) styled {
	if t.AllTenants {
		return caution("(all tenants)")
	}
	return accent(cmp.Or(t.Tenant, "(none)"))
}

func tokenProjects(t *runtime.Token) string {
	if slices.Contains(t.Rights, runtime.RightMetrics) {
		return "none"
	}
	return joinOr(t.Projects, "all")
}

func tokenState(t *runtime.Token) styled {
	switch {
	case !t.RevokedAt.IsZero():
		return bad("revoked " + moment(t.RevokedAt))
	case !t.Live(time.Now()):
		return bad("expired " + moment(t.ExpiresAt))
	case !t.ExpiresAt.IsZero():
		return good("live until " + moment(t.ExpiresAt))
	}
	return good("live")
}

func (a *app) listTokens(ctx context.Context, _ []string) error {
	return show(ctx, a, owner.Memory.Tokens, a.tenant, func(p *printer, tokens []runtime.Token) {
		if len(tokens) == 0 {
			a.notes.linef("There are no tokens. 'memrt token create' makes one.")
			return
		}
		var rows [][]any
		for _, t := range tokens {
			rows = append(rows, []any{
				t.ID, bold(t.Name), tokenTenant(&t), tokenProjects(&t), joinOr(convert([]string{}, t.Rights), "none"), tokenState(&t),
			})
		}
		p.table([]string{"ID", "NAME", "TENANT", "PROJECTS", "RIGHTS", "STATE"}, rows)
	})
}

func newTokenRevoke(a *app) *cobra.Command {
	var cascade bool
	cmd := &cobra.Command{
		Use:   "revoke ID|NAME",
		Short: "End a token, and the calls under way with it",
		RunE: func(cmd *cobra.Command, args []string) error {
			token, err := call(cmd.Context(), a, owner.Memory.RevokeToken, runtime.TokenLookup{Tenant: a.tenant, Token: args[0], Cascade: cascade})
			if err != nil {
				return err
			}
			if !cascade && token.Has(runtime.RightAdmin) {
				a.noteTokensMadeBy(cmd.Context(), &token)
			}
			return a.print(token, func(p *printer) { p.linef("Revoked %s.", accent(token.Writer())) })
		},
	}
	cmd.Flags().BoolVar(&cascade, "cascade", false, "also revoke the tokens that it made, and theirs, as after a leak")
	return cmd
}

func (a *app) noteTokensMadeBy(ctx context.Context, maker *runtime.Token) {
	tokens, _ := call(ctx, a, owner.Memory.Tokens, maker.Tenant) // It fails for a token that has revoked itself.
	tokens = slices.DeleteFunc(tokens, func(t runtime.Token) bool { return t.CreatedBy != maker.Writer() || !t.Live(time.Now()) })
	if len(tokens) > 0 {
		a.notes.linef("It leaves %s that it made. If it has leaked, run: memrt token revoke %s --cascade", count(len(tokens), "live token"), maker.ID)
	}
}

func newWhoAmI(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "whoami",
		Short: "Show the token in use, and what it may do",
		RunE: func(cmd *cobra.Command, _ []string) error {
			token, err := list(cmd.Context(), a, owner.Memory.WhoAmI)
			if err != nil {
				return err
			}
			return a.print(token, func(p *printer) {
				if token.ID == "" {
					p.linef("The owner of %s, who needs no token and may do anything.", a.place())
					return
				}
				p.table(nil, tokenRows(&token))
			})
		},
	}
}
