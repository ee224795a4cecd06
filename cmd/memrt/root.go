package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// The headings of the root's help.
const (
	groupMemory  = "memory"
	groupPlugins = "plugins"
	groupOperate = "operate"
)

// builders holds the constructors of commands by their parent's name, which is
// empty for the root.
var builders = map[string][]func(*app) *cobra.Command{}

// register adds commands under a parent such as "plugin". Each command's file
// calls it from init.
func register(parent string, build ...func(*app) *cobra.Command) {
	builders[parent] = append(builders[parent], build...)
}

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
	root.AddGroup(
		&cobra.Group{ID: groupMemory, Title: "Write and read:"},
		&cobra.Group{ID: groupPlugins, Title: "Plugins and their contracts:"},
		&cobra.Group{ID: groupOperate, Title: "Operate:"},
	)
	a.addFlags(root.PersistentFlags())
	addRegistered(a, root, "")
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	prepare(a, root)
	return root
}

func addRegistered(a *app, parent *cobra.Command, name string) {
	for _, build := range builders[name] {
		child := build(a)
		parent.AddCommand(child)
		addRegistered(a, child, strings.TrimSpace(name+" "+child.Name()))
	}
}

// prepare makes every command treat wrong calls alike. Any error from before a
// command's body starts is one.
func prepare(a *app, cmd *cobra.Command) {
	switch body := cmd.RunE; {
	case cmd.Name() == "help":
		cmd.Args = helpTopic
	case body != nil:
		resolveProject := a.holdProject(cmd.Flags())
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := a.readEnvironment(cmd.Flags()); err != nil {
				return err
			}
			if err := resolveProject(); err != nil {
				return err
			}
			a.started = true
			a.warnOfNoStore(cmd)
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
		best := max(0, slices.IndexFunc(near, func(command string) bool { return name != "" && command[0] == name[0] }))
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
