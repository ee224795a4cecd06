package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func newPropose(a *app) *cobra.Command {
	var request runtime.ProposeRequest
	where := place{project: &request.Project}
	cmd := &cobra.Command{
		Use:     "propose TEXT",
		Short:   "Store a candidate lesson, for someone to approve",
		Example: `  memrt propose "Drain the queue before a migration" --evidence e7`,
		Args:    oneText,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Text = a.tenant, args[0]
			if err := where.find(cmd.Context(), a); err != nil {
				return err
			}
			return show(cmd.Context(), a, owner.Memory.Propose, request, printClaimed("Proposed the lesson", request.Project))
		},
	}
	where.addFlags(cmd)
	addEvidence(cmd, &request.Evidence)
	addAttribution(cmd, &request.Attribution, &request.ID)
	return cmd
}

func newApprove(a *app) *cobra.Command {
	var request runtime.ApproveRequest
	where := place{project: &request.Project}
	cmd := &cobra.Command{
		Use:   "approve NAME [TEXT]",
		Short: "Approve a decision or a procedure, or revise one",
		Long: `Approve a decision or a procedure under a name. If the name has one already,
this is its next revision, and keeps what you do not give. A new record belongs to
its lesson's project, or else to this repository's.`,
		Example: `  memrt approve migrations --lesson l1 --kind procedure --owner platform
  memrt approve migrations "Drain the queue, then lock" --reference docs/runbook.md@4f2c1e
  memrt approve migrations --withdraw --reason "the queue is gone"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Name = a.tenant, args[0]
			request.Text = cmp.Or(args[1:]...)
			if len(args) == 2 && request.Text == "" {
				return usagef("the text is empty")
			}
			if err := a.placeNewRecord(cmd.Context(), &where, &request); err != nil {
				return err
			}
			return show(cmd.Context(), a, owner.Memory.Approve, request, func(p *printer, record runtime.Record) {
				p.linef("Revision %d of %s is %s (event %s).", record.Revision, accent(record.Name), record.Status, record.EventID)
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(nonEmpty(&request.Kind), "kind", "the record's `KIND`: decision or procedure")
	flags.Var(nonEmpty(&request.Owner), "owner", "`WHO` answers for it")
	flags.Var(nonEmpty(&request.Lesson), "lesson", "promote the lesson with this `ID`")
	where.addFlags(cmd)
	flags.BoolVar(&request.Withdraw, "withdraw", false, "end the record, with no revision in its place")
	flags.StringVar(&request.Reason, "reason", "", "say `WHY` it is withdrawn")
	flags.Var(parsed(func(text string) error {
		request.ExpectedRevision = new(0)
		return atLeast(0, request.ExpectedRevision)(text)
	}), "expected-revision", "fail unless the current revision is `N`, where 0 means none")
	flags.Var(nonEmpty(&request.ID), "id", "give the event an `ID`, so that a retry stores nothing twice")
	addEvidence(cmd, &request.Evidence)
	return cmd
}

// placeNewRecord leaves a revision in its record's project, and a lesson in its own.
func (a *app) placeNewRecord(ctx context.Context, where *place, request *runtime.ApproveRequest) error {
	if request.Withdraw || request.Lesson != "" {
		return nil
	}
	// Any failure here is the approval's too, which explains it.
	if earlier, err := call(ctx, a, owner.Memory.Records, runtime.RecordsRequest{Tenant: request.Tenant, Name: request.Name, Limit: 1}); err == nil && len(earlier.Records) > 0 {
		return nil
	}
	return where.find(ctx, a)
}

func addEvidence(cmd *cobra.Command, evidence *[]event.Evidence) {
	cmd.Flags().Var(parsed(func(id string) error {
		*evidence = append(*evidence, event.Evidence{})
		return nonEmpty(&(*evidence)[len(*evidence)-1].EventID)(id)
	}), "evidence", "cite the event with this `ID`; repeat it for several")
	cmd.Flags().Var(parsed(func(text string) error {
		at := strings.LastIndexByte(text, '@')
		if at < 1 || at == len(text)-1 {
			return errors.New("give a source and its version, as in docs/runbook.md@4f2c1e")
		}
		*evidence = append(*evidence, event.Evidence{Reference: text[:at], Version: text[at+1:]})
		return nil
	}), "reference", "cite an outside `SOURCE@VERSION`; repeat it for several")
}

func newRecords(a *app) *cobra.Command {
	var request runtime.RecordsRequest
	after := 0
	cmd := &cobra.Command{
		Use:         "records [NAME]",
		Short:       "List approved records and candidate lessons, or one record's revisions",
		Example:     "  memrt records\n  memrt records migrations",
		Annotations: annotations(readsStore),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Name, request.Cursor = a.tenant, cmp.Or(args...), uint64(after)
			return show(cmd.Context(), a, owner.Memory.Records, request, func(p *printer, page runtime.Records) {
				printRecords(p, page)
				if page.Cursor != 0 {
					a.notes.linef("There is more: add --after %d.", page.Cursor)
				} else if len(page.Records)+len(page.Lessons) == 0 {
					a.notes.linef("No records.")
				}
			})
		},
	}
	cmd.Flags().Var(atLeast(1, &request.Limit), "limit", "show at most `N` of each (default 100)")
	cmd.Flags().Var(atLeast(0, &after), "after", "go on from `NEXT`, which the page before gave")
	addAsOf(cmd, &request.AsOf)
	return cmd
}

func printRecords(p *printer, page runtime.Records) {
	body := func(text string, evidence []event.Evidence) {
		p.text("    ", text)
		for _, item := range evidence {
			p.linef("    %s", dim("evidence: "+cmp.Or(item.EventID, item.Reference+"@"+item.Version)))
		}
	}
	for _, r := range page.Records {
		p.linef("%s  %s  %s", accent(r.Name), good(r.Status+" "+r.Kind), dim(fmt.Sprintf("revision %d, owner %s, event %s", r.Revision, r.Owner, r.EventID)))
		body(r.Text, r.Evidence)
	}
	for _, l := range page.Lessons {
		p.linef("%s  %s  %s", accent(l.EventID), caution("candidate lesson"), dim("standing "+string(l.Standing)))
		body(l.Text, l.Evidence)
	}
}
