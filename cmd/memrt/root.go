package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const groupMemory = "memory"

// What a command can say of itself in its Annotations.
const (
	// readsStore is for one that answers from what is stored.
	readsStore = "reads the store"
	// needsHooks is for one that must see what hooks have captured. Those of groupMemory
	// do, unless they have ownStore.
	needsHooks = "needs what hooks have captured"
	ownStore   = "works on a store of its own"
	// reportsHooks is for one that also tells of the hooks' troubles.
	reportsHooks = "reports on hooks"
)

func annotations(name string) map[string]string { return map[string]string{name: "yes"} }

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "memrt",
		Short: "Memory for AI agents: an event log with sandboxed projections",
		Example: `  memrt demo
  memrt remember "Deploys are frozen on Fridays" --domain ops
  memrt recall "when is the deploy freeze?"`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	a.addFlags(root.PersistentFlags())
	addGroup(root, groupMemory, "Write and read:",
		newAppend(a), newApprove(a), newConsole(a), newContext(a), newCorrect(a), newDecide(a), newDemo(a), newEval(a),
		newEvents(a), newExpand(a), newFacts(a), newForget(a), newList(a), newObserve(a), newPin(a), newProjects(a), newPropose(a),
		newQuery(a), newRecall(a), newRecords(a), newRemember(a), newRetract(a), newRuns(a), newUnpin(a), newWhy(a), newWhyNot(a))
	addGroup(root, "plugins", "Plugins and their contracts:", newContract(a), newPlugin(a), newSchema(a))
	addGroup(root, "operate", "Operate:",
		newAuthority(a), newBackup(a), newCapture(a), newConfig(a), newConnect(a), newCopy(a), newDoctor(a), newExport(a),
		newHook(), newImport(a), newLimits(a), newMCP(a), newProvider(a), newReceipts(a), newRepair(a), newRestore(a),
		newRetention(a), newServe(a), newSource(a), newStatus(a), newSync(a), newToken(a), newUsers(a), newVerify(a), newWhoAmI(a))
	root.AddCommand(newVersion(a), newHookDaemon(a), newPrivateDaemon(a))
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	prepare(a, root)
	return root
}

// addGroup adds commands under a heading of the root's help.
func addGroup(root *cobra.Command, id, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = id
		root.AddCommand(cmd)
	}
}

// command makes one that has no flags, and no help beyond a line.
func command(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }}
}

func withChildren(parent *cobra.Command, children ...*cobra.Command) *cobra.Command {
	parent.AddCommand(children...)
	return parent
}

// prepare makes every command treat wrong calls alike. Any error from before a
// command's body starts is one.
func prepare(a *app, cmd *cobra.Command) {
	switch body := cmd.RunE; {
	case cmd.Name() == "help":
		cmd.Args = helpTopic
	case body != nil:
		if cmd.Args == nil {
			cmd.Args = asUsageShows
		}
		resolveProject := a.holdProject(cmd.Flags())
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := a.readEnvironment(cmd.Flags()); err != nil {
				return err
			}
			if err := a.enterUser(cmd); err != nil {
				return err
			}
			if err := resolveProject(cmd.Context()); err != nil {
				return err
			}
			a.started = true
			if cmd.Annotations[readsStore] != "" {
				a.warnOfNoStore()
			}
			a.catchUpWithHooks(cmd)
			return body(cmd, args)
		}
	case cmd.HasSubCommands():
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, needSubcommand
		cmd.SuggestionsMinimumDistance = 2
	}
	for _, child := range cmd.Commands() {
		prepare(a, child)
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) > 0:
		return unknownCommand(cmd, args[0])
	case !cmd.HasParent():
		return cmd.Help()
	}
	var names []string
	for _, child := range cmd.Commands() {
		if !child.Hidden {
			names = append(names, child.Name())
		}
	}
	return fmt.Errorf("%s needs one of: %s", cmd.Name(), strings.Join(names, ", "))
}

func unknownCommand(parent *cobra.Command, name string) error {
	if near := parent.SuggestionsFor(name); len(near) > 0 {
		// Cobra lists them by name, and the one that begins alike is the likelier.
		best := max(0, slices.IndexFunc(near, func(other string) bool { return name != "" && other[0] == name[0] }))
		return fmt.Errorf("%s has no command %q. Did you mean %q?", parent.Name(), name, near[best])
	}
	return fmt.Errorf("%s has no command %q", parent.Name(), name)
}

func helpTopic(help *cobra.Command, args []string) error {
	cmd, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 {
		return unknownCommand(cmd, rest[0])
	}
	return err
}

// asUsageShows accepts the arguments that a command's Use names: NAME is one,
// [NAME] is optional, and NAME... is any number more.
func asUsageShows(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	least, most := len(names)-strings.Count(cmd.Use, " ["), len(names)
	if strings.Contains(cmd.Use, "...") {
		most = len(args)
	}
	return arguments(least, most)(cmd, args)
}

// arguments accepts from least to most arguments, and shows the usage otherwise.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing. Usage: %s", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q. Usage: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}
