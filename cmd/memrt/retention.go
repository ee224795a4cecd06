package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

const daySeconds = 24 * 60 * 60

func newRetention(a *app) *cobra.Command {
	return withChildren(&cobra.Command{Use: "retention", Short: "Erase events by type and age"},
		newRetentionSet(a), newRetentionRemove(a), newRetentionRun(a),
		command("list", "List the tenant's rules", func(ctx context.Context, _ []string) error {
			return show(ctx, a, owner.Memory.Retention, a.tenant, printRetention)
		}),
	)
}

func newRetentionSet(a *app) *cobra.Command {
	var rule runtime.RetentionRule
	cmd := &cobra.Command{
		Use:   "set TYPE AGE",
		Short: "Erase events of a type once they have been stored for some time",
		Long: `Add or replace a rule. A daemon applies the rules by itself, and 'memrt retention run' does at once.
If installed plugins read those events, it names them and asks first, since their totals lose what expires.`,
		Example: `  memrt retention set 'agent.message.*' 90d
  memrt retention set agent.tool.observed 7d --route hook --keep-derived`,
		RunE: func(cmd *cobra.Command, args []string) error {
			rule.Tenant, rule.Type, rule.MaxAgeSeconds = a.tenant, args[0], ageSeconds(args[1])
			if rule.MaxAgeSeconds == 0 {
				return usagef("%q is not an age: give a second or more, such as 12h or 30d", args[1])
			}
			err := show(cmd.Context(), a, owner.Memory.SetRetention, rule, printRetention)
			if !errors.Is(err, runtime.ErrContract) || !isTerminal(a.stdin) {
				return err
			}
			a.warn(err.Error())
			if rule.Force, err = a.agrees(cmd.Context(), "Set it all the same?"); err != nil || !rule.Force {
				return cmp.Or(err, errors.New("the rule was not set"))
			}
			return show(cmd.Context(), a, owner.Memory.SetRetention, rule, printRetention)
		},
	}
	cmd.Flags().Var(nonEmpty(&rule.Route), "route", "only the events that came by the route `R`, such as hook or source")
	cmd.Flags().BoolVar(&rule.KeepDerived, "keep-derived", false, "keep what was shaped or summarised from them")
	cmd.Flags().BoolVar(&rule.Force, "force", false, "do not ask, although plugins' totals lose what expires")
	return cmd
}

// agrees asks a question at the terminal. Anything but a yes is a no.
func (a *app) agrees(ctx context.Context, question string) (bool, error) {
	a.notes.linef("%s [y/N]", question)
	return interruptible(ctx, func() (bool, error) {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // An input that ends has said no.
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line))), nil
	})
}

// ageSeconds returns 0 for text that is no age.
func ageSeconds(text string) uint64 {
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		days, _ := strconv.ParseUint(digits, 10, 32)
		return days * daySeconds
	}
	age, _ := time.ParseDuration(text)
	return uint64(max(0, age/time.Second))
}

func newRetentionRemove(a *app) *cobra.Command {
	var rule runtime.RetentionRule
	cmd := &cobra.Command{
		Use:   "remove TYPE",
		Short: "Remove a rule",
		RunE: func(cmd *cobra.Command, args []string) error {
			rule.Tenant, rule.Type = a.tenant, args[0]
			return show(cmd.Context(), a, owner.Memory.SetRetention, rule, printRetention)
		},
	}
	cmd.Flags().Var(nonEmpty(&rule.Route), "route", "the rule that has the route `R`")
	return cmd
}

func newRetentionRun(a *app) *cobra.Command {
	var request runtime.ExpireRequest
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Erase what has outlived the rules",
		RunE: func(cmd *cobra.Command, _ []string) error {
			request.Tenant = a.tenant
			if err := a.needStore(); err != nil {
				return err
			}
			return show(cmd.Context(), a, owner.Memory.Expire, request, printExpired)
		},
	}
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show what would go, and erase nothing")
	return cmd
}

func printExpired(p *printer, expired runtime.Forgotten) {
	if len(expired.Types) == 0 {
		p.linef("No event has outlived a rule, so there is nothing to erase. `memrt retention list` shows the rules.")
		return
	}
	printForgotten(p, expired)
}

func printRetention(p *printer, retention runtime.Retention) {
	if len(retention.Rules) == 0 {
		p.linef("There are no rules, so nothing expires.")
		return
	}
	var rows [][]any
	for _, rule := range retention.Rules {
		age, derived := (time.Duration(rule.MaxAgeSeconds) * time.Second).String(), "erased too"
		if rule.MaxAgeSeconds%daySeconds == 0 {
			age = fmt.Sprint(rule.MaxAgeSeconds/daySeconds, "d")
		}
		if rule.KeepDerived {
			derived = "kept"
		}
		rows = append(rows, []any{bold(rule.Type), cmp.Or(rule.Route, "any"), age, derived})
	}
	p.table([]string{"TYPE", "ROUTE", "AGE", "DERIVED EVENTS"}, rows)
}
