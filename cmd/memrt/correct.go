package main

import (
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("", newCorrect, newRetract) }

func newCorrect(a *app) *cobra.Command {
	var request runtime.CorrectRequest
	cmd := &cobra.Command{
		Use:   "correct ID VALUE",
		Short: "Replace a memory",
		Long: `Replace a fact, a note, a message or any other memory, by the id that recall or
facts shows. The old one leaves recall, and --as-of still finds it. The
correction keeps its project, agent and session unless you give others.

` + valueHelp,
		Example: `  memrt correct e1 detailed --origin user
  memrt correct e1 detailed --expected-offset 41`,
		GroupID: groupMemory,
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Tenant, request.Supersedes = a.tenant, args[0]
			if request.Value, err = valueArgument(args[1]); err != nil {
				return err
			}
			claimed, err := call(cmd.Context(), a, owner.Memory.Correct, request)
			if err != nil {
				return err
			}
			return a.printClaimed("Corrected", claimed)
		},
	}
	addAttribution(cmd, &request.Attribution, &request.ID)
	addExpectedOffset(cmd, &request.ExpectedOffset)
	return cmd
}

func newRetract(a *app) *cobra.Command {
	var request runtime.RetractRequest
	cmd := &cobra.Command{
		Use:   "retract ID",
		Short: "Withdraw a memory",
		Long: `Withdraw a memory, by the id that recall or facts shows. It leaves recall, and
--as-of still finds it. To erase it, use 'memrt forget'.`,
		Example: `  memrt retract e1 --reason "said of another customer"`,
		GroupID: groupMemory,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Supersedes = a.tenant, args[0]
			claimed, err := call(cmd.Context(), a, owner.Memory.Retract, request)
			if err != nil {
				return err
			}
			return a.printClaimed("Retracted", claimed)
		},
	}
	cmd.Flags().StringVar(&request.Reason, "reason", "", "say `WHY`, for the history")
	addAttribution(cmd, &request.Attribution, &request.ID)
	addExpectedOffset(cmd, &request.ExpectedOffset)
	return cmd
}
