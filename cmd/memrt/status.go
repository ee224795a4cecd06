package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func newStatus(a *app) *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:         "status",
		Short:       "Show each projection's offset, lag and dead letters",
		Annotations: annotations(reportsHooks),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.needStore(); check && err != nil {
				return err
			}
			status, err := call(cmd.Context(), a, owner.Memory.Status, runtime.StatusRequest{Tenant: a.tenant, Wait: a.wait})
			if err != nil {
				return err
			}
			err = a.print(status, func(p *printer) {
				tenant, _ := runtime.SplitTenant(status.Tenant)
				rows := [][]any{
					{dim("Store"), a.place()},
					{dim("Tenant"), tenant + among(status.Tenants)},
					{dim("Log"), describeLog(status)},
				}
				if a.user != "" {
					rows = slices.Insert(rows, 2, []any{dim("User"), a.user})
				} else if status.Users > 0 {
					rows = append(rows, []any{dim("Users"), count(status.Users, "user") + ", each with a log of their own: see 'memrt users'"})
				}
				if e := status.Embedding; e != nil {
					rows = append(rows, []any{dim("Model"), e.Model + ": " + cmp.Or(e.Reason, "every event with text is embedded")})
				}
				if e := status.Extraction; e != nil {
					rows = append(rows, []any{dim("Facts"), cmp.Or(e.Reason, "every user's message is read")})
				}
				if status.Installing != nil {
					rows = append(rows, []any{dim("Installing"), describeInstalling(*status.Installing)})
				}
				if status.Sandbox != "" {
					rows = append(rows, []any{dim("Sandbox"), status.Sandbox})
				}
				p.table(nil, slices.Concat(rows, diskRows(status), clusterRows(status), hookRows(status.Hooks), logRows(status), sourceRows(status), sinkRows(status)))
				if status.Status != runtime.Unavailable {
					p.linef("")
					printProjections(p, status.Projections...)
				}
			})
			if faults := faultsOf(status); check && err == nil && len(faults) > 0 {
				return errors.New("the check failed\n" + strings.Join(faults, "\n"))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if anything is behind, halted, skipping events, drifting or out of touch")
	return cmd
}

// faultsOf lists whatever keeps a status from being wholly well.
func faultsOf(status runtime.Status) []string {
	faults := []string{status.Reason}
	for _, s := range status.Projections {
		if s.Status != runtime.OK {
			faults = append(faults, about(s.Plugin, s.Reason))
		}
		for _, drift := range s.Drift {
			if !strings.Contains(s.Reason, drift) {
				faults = append(faults, about(s.Plugin, drift))
			}
		}
	}
	if status.Embedding != nil {
		faults = append(faults, status.Embedding.Reason)
	}
	if status.Extraction != nil {
		faults = append(faults, status.Extraction.Reason)
	}
	for _, s := range status.Sources {
		if s.Status != runtime.OK && !strings.Contains(status.Reason, s.Reason) {
			faults = append(faults, s.Reason)
		}
	}
	for _, s := range status.Sinks {
		faults = append(faults, s.Reason)
	}
	if status.Log != nil {
		faults = append(faults, status.Log.Warnings...)
		for _, p := range status.Log.Mirrored {
			if p.Reason != "" {
				faults = append(faults, fmt.Sprintf("partition %d cannot be read: %s", p.Partition, p.Reason))
			}
		}
	}
	if status.Cluster != nil {
		faults = append(faults, status.Cluster.Reason)
	}
	return slices.DeleteFunc(faults, func(fault string) bool { return fault == "" })
}

func diskRows(status runtime.Status) (rows [][]any) {
	if status.Disk != "" {
		rows = append(rows, []any{dim("Disk"), status.Disk})
	}
	for _, e := range status.Erasures {
		rows = append(rows, []any{bad("Erasure"), e.Reason})
	}
	return rows
}

func among(tenants int) string {
	if tenants < 2 {
		return ""
	}
	return " (the store has " + count(tenants, "tenant") + ")"
}

func describeLog(status runtime.Status) string {
	if status.Events == 0 {
		return "no events"
	}
	return fmt.Sprintf("%s, up to offset %d", count(status.Events, "event"), status.Offset)
}

func describeInstalling(i runtime.Installing) string {
	name := i.Plugin + " " + i.Version
	switch i.Stage {
	case "compiling":
		return "a plugin, whose module is being compiled"
	case "waiting":
		return name + ", which has yet to start on this tenant"
	case "folding":
		return fmt.Sprintf("%s, with %s to read and %s so far", name, count(i.Lag, "event"), count(i.DeadLetters, "dead letter"))
	default:
		return fmt.Sprintf("%s, which has read this tenant's log, with %s", name, count(i.DeadLetters, "dead letter"))
	}
}

func printProjections(p *printer, projections ...runtime.ProjectionStatus) {
	var rows [][]any
	for _, s := range projections {
		state := health(s.Status)
		if s.Halted {
			state = bad("halted")
		}
		rows = append(rows, []any{bold(s.Plugin), s.Version, state, s.Offset, s.Lag, s.DeadLetters, byteSize(s.MemoryBytes)})
	}
	p.table([]string{"PLUGIN", "VERSION", "STATUS", "OFFSET", "LAG", "DEAD LETTERS", "MEMORY"}, rows)
	for i, trouble := range troubles(projections) {
		if i == 0 {
			p.linef("")
		}
		p.labelled(caution("!"), trouble)
	}
}

func troubles(projections []runtime.ProjectionStatus) (remarks []string) {
	behind := false
	for _, s := range projections {
		if s.Reason != "" {
			remarks = append(remarks, about(s.Plugin, s.Reason))
		}
		for _, warning := range s.Warnings {
			remarks = append(remarks, about(s.Plugin, warning))
		}
		if len(s.Drift) > 0 {
			remarks = append(remarks, fmt.Sprintf("install a version of %s that reads what is written now, or accept that with 'memrt plugin dismiss %[1]s --all'", s.Plugin))
		}
		behind = behind || s.Lag > 0 && !s.Halted && s.Status != runtime.Unavailable
	}
	if behind {
		remarks = append(remarks, "'memrt sync' waits for them to catch up")
	}
	return remarks
}

func clusterRows(status runtime.Status) [][]any {
	c := status.Cluster
	if c == nil {
		return nil
	}
	rows := [][]any{{dim("Group"), c.Group + ": " + cmp.Or(c.Reason, fmt.Sprintf("%s in generation %d", count(len(c.Daemons), "daemon"), c.Generation))}}
	for _, d := range c.Daemons {
		line := cmp.Or(d.Address, "(no address)")
		if d.Self {
			line += ", which answered,"
		}
		line += " owns " + partitions(d.Owns) + " and stands by for " + partitions(d.Standby)
		if d.Self && len(c.Warming) > 0 {
			line += "; it is catching up on " + partitions(c.Warming)
		}
		rows = append(rows, []any{dim("Daemon"), line})
	}
	return rows
}

func partitions(numbers []int) string {
	if len(numbers) == 0 {
		return "none"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}

func logRows(status runtime.Status) [][]any {
	log := status.Log
	if log == nil {
		return nil
	}
	rows := [][]any{{dim("Topic"), fmt.Sprintf("%s, with %d of %d partitions mirrored here", log.Topic, len(log.Mirrored), log.Partitions)}}
	if log.MessageBytes > 0 && log.MessageBytes <= event.MaxBatchBytes {
		rows = append(rows, []any{dim("Limit"), fmt.Sprintf("%d bytes for an event or a batch, with envelopes", log.MessageBytes)})
	}
	for _, p := range log.Mirrored {
		state := fmt.Sprintf("lag %d, at offset %d", p.Lag, p.End-p.Lag)
		if p.Erasures > 0 {
			state += fmt.Sprintf("; erasures awaiting compaction: %d", p.Erasures)
		}
		if p.Foreign > 0 {
			state += fmt.Sprintf("; other producers' records ignored: %d", p.Foreign)
		}
		if p.Reason != "" {
			state += "; " + p.Reason
		}
		rows = append(rows, []any{dim(fmt.Sprint("Partition ", p.Partition)), state})
	}
	for _, warning := range log.Warnings {
		rows = append(rows, []any{dim("Warning"), warning})
	}
	return rows
}

func sourceRows(status runtime.Status) (rows [][]any) {
	for _, s := range status.Sources {
		rows = append(rows, []any{dim("Source"), cmp.Or(s.Reason, fmt.Sprintf("%s: up to date, with a lag of %d", s.Name, s.Lag))})
	}
	return rows
}

func sinkRows(status runtime.Status) (rows [][]any) {
	for _, s := range status.Sinks {
		state := fmt.Sprintf("%s holds the table %s of %s, with a lag of %s", s.Topic, s.Table, s.Plugin, count(s.Lag, "event"))
		if s.Standby {
			state = s.Topic + " is published by the daemon that owns the tenant"
		} else if s.Reason != "" {
			state = fmt.Sprintf("%s (its lag is %s)", s.Reason, count(s.Lag, "event"))
		}
		rows = append(rows, []any{dim("Sink"), state})
	}
	return rows
}
