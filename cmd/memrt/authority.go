package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() {
	register("", func(*app) *cobra.Command {
		return &cobra.Command{Use: "authority", Short: "Say which sources settle the disputes of a domain", GroupID: groupOperate}
	})
	register("authority", newAuthoritySet, newAuthorityList, newAuthorityRemove)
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
		Args: func(cmd *cobra.Command, args []string) error { return arguments(2, len(args))(cmd, args) },
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Domain, request.Sources = a.tenant, args[0], args[1:]
			set, err := call(cmd.Context(), a, owner.Memory.SetAuthority, request)
			if err != nil {
				return err
			}
			return a.print(set, func(p *printer) {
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
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			request.Tenant = a.tenant
			list, err := call(cmd.Context(), a, owner.Memory.Authorities, request)
			if err != nil {
				return err
			}
			return a.print(list, func(p *printer) {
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
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			removed, err := call(cmd.Context(), a, owner.Memory.RemoveAuthority, runtime.AuthorityRequest{Tenant: a.tenant, Domain: args[0]})
			if err != nil {
				return err
			}
			return a.print(removed, func(p *printer) { p.linef("No source is authoritative for %s now.", accent(removed.Domain)) })
		},
	}
}
