package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newAuthority(a *app) *cobra.Command {
	return withChildren(&cobra.Command{Use: "authority", Short: "Say which sources settle the disputes of a domain"},
		newAuthoritySet(a), newAuthorityList(a), newAuthorityRemove(a))
}

func newAuthoritySet(a *app) *cobra.Command {
	var request runtime.AuthorityRequest
	cmd := &cobra.Command{
		Use:   "set DOMAIN SOURCE...",
		Short: "Make sources authoritative for a domain",
		Long: `Make sources authoritative for a domain, in place of any before. Their claims
overrule the others, and no other source may correct or retract them. The domain
covers the keys DOMAIN and DOMAIN.*, unless --key names others.`,
		Example: `  memrt authority set deploy deployer
  memrt authority set billing crm stripe --key plan --key 'invoice.*'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Domain, request.Sources = a.tenant, args[0], args[1:]
			return show(cmd.Context(), a, owner.Memory.SetAuthority, request, func(p *printer, set runtime.Authority) {
				p.linef("The word of %s now settles %s.", accent(strings.Join(set.Sources, ", ")), strings.Join(set.Keys, ", "))
			})
		},
	}
	cmd.Flags().Var(each(&request.Keys), "key", "cover this `KEY`, or a prefix followed by *; repeat it for several")
	return cmd
}

func newAuthorityList(a *app) *cobra.Command {
	var request runtime.AuthoritiesRequest
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the domains and their authoritative sources",
		Example: "  memrt authority list --as-of 41",
		RunE: func(cmd *cobra.Command, _ []string) error {
			request.Tenant = a.tenant
			return show(cmd.Context(), a, owner.Memory.Authorities, request, func(p *printer, list runtime.Authorities) {
				var rows [][]any
				for _, one := range list.Authorities {
					rows = append(rows, []any{accent(one.Domain), strings.Join(one.Sources, ", "), strings.Join(one.Keys, ", ")})
				}
				if len(rows) == 0 {
					a.notes.linef("No source is authoritative.")
					return
				}
				p.table([]string{"DOMAIN", "SOURCES", "KEYS"}, rows)
			})
		},
	}
	addAsOf(cmd, &request.AsOf)
	return cmd
}

func newAuthorityRemove(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "remove DOMAIN",
		Short:   "Leave a domain with no authoritative source",
		Example: "  memrt authority remove deploy",
		RunE: func(cmd *cobra.Command, args []string) error {
			request := runtime.AuthorityRequest{Tenant: a.tenant, Domain: args[0]}
			return show(cmd.Context(), a, owner.Memory.RemoveAuthority, request, func(p *printer, removed runtime.Authority) {
				p.linef("No source is authoritative for %s now.", accent(removed.Domain))
			})
		},
	}
}
