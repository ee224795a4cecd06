package main

import (
	"encoding/json"
	"errors"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

const valueHelp = `VALUE is read as JSON if it is JSON, and as text otherwise: 12 is a number,
and '"12"' is text.`

func newObserve(a *app) *cobra.Command {
	var request runtime.ObserveRequest
	where := place{project: &request.Project}
	cmd := &cobra.Command{
		Use:   "observe ENTITY KEY VALUE",
		Short: "Claim that a key of an entity has a value",
		Long: `Claim that a key of an entity has a value. The same value again supports the
fact, and another disputes it: to change a value, use 'memrt correct'.

` + valueHelp,
		Example: `  memrt observe user:42 response_style concise --origin user --confidence 0.8
  memrt observe service:shop deploy.state live --origin tool --source deployer`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Tenant, request.EntityID, request.Key = a.tenant, args[0], args[1]
			if request.Value, err = valueArgument(args[2]); err != nil {
				return err
			}
			if err := where.find(cmd.Context(), a); err != nil {
				return err
			}
			return show(cmd.Context(), a, owner.Memory.Observe, request, printClaimed("Observed", request.Project))
		},
	}
	cmd.Flags().Var(parsed(fraction(&request.Confidence)), "confidence", "how sure the claim is, as a number `N` from 0 to 1")
	where.addFlags(cmd)
	addAttribution(cmd, &request.Attribution, &request.ID)
	addExpectedOffset(cmd, &request.ExpectedOffset)
	return cmd
}

func valueArgument(text string) (json.RawMessage, error) {
	switch {
	case !utf8.ValidString(text):
		return nil, usagef("the value is not valid UTF-8")
	case text == "":
		return nil, usagef(`the value is empty: for empty text, give '""'`)
	case json.Valid([]byte(text)):
		return json.RawMessage(text), nil
	}
	return json.Marshal(text)
}

func addAttribution(cmd *cobra.Command, to *runtime.Attribution, id *string) {
	flags := cmd.Flags()
	flags.Var(nonEmpty(&to.Origin), "origin", "`WHOSE` word it is: user, tool or agent (default agent)")
	flags.Var(nonEmpty(&to.Source), "source", "the `NAME` of the system that it comes from")
	flags.Var(nonEmpty(&to.SourceEventID), "source-event-id", "that system's `ID` for it, such as a URL")
	flags.Var(nonEmpty(&to.SourceVersion), "source-version", "that system's `VERSION` of it")
	flags.Var(nonEmpty(&to.Agent), "agent", "put it in the scope of the agent `A`")
	flags.Var(nonEmpty(&to.SessionID), "session", "put it in the session `S`")
	flags.Var(nonEmpty(id), "id", "give the event an `ID`, so that a retry stores nothing twice")
}

func addExpectedOffset(cmd *cobra.Command, expected **uint64) {
	cmd.Flags().Var(parsed(func(text string) error {
		offset, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return errors.New("give a whole number, 0 or more")
		}
		*expected = &offset
		return nil
	}), "expected-offset", "fail if the entity has an event after the offset `N`")
}

func printClaimed(verb, project string) func(*printer, runtime.Claimed) {
	return func(p *printer, c runtime.Claimed) {
		switch {
		case c.Forgotten:
			p.linef("%s was forgotten, and stays so.", accent(c.ID))
		case c.Duplicate:
			p.linef("%s is stored already, at offset %d.", accent(c.ID), c.Offset)
		case c.Key == "":
			p.linef("%s %s at offset %d%s", verb, accent(c.ID), c.Offset, inProject(project))
		default:
			p.linef("%s %s of %s as event %s at offset %d%s", verb, c.Key, c.EntityID, accent(c.ID), c.Offset, inProject(project))
		}
	}
}

func newCorrect(a *app) *cobra.Command {
	var request runtime.CorrectRequest
	cmd := &cobra.Command{
		Use:   "correct ID VALUE",
		Short: "Replace a memory",
		Long: `Replace a fact, a note, a message or any other memory, by the id that recall or
facts shows. The old one leaves recall, and --as-of still finds it. The
correction keeps its project, agent and session unless you give others. Typed at a
terminal, it counts as your word.

` + valueHelp,
		Example: `  memrt correct e1 detailed --origin user
  memrt correct e1 detailed --expected-offset 41`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Tenant, request.Supersedes = a.tenant, args[0]
			if request.Value, err = valueArgument(args[1]); err != nil {
				return err
			}
			if request.Origin == "" && a.isTyped() {
				request.Origin = string(event.StandingUser)
			}
			return show(cmd.Context(), a, owner.Memory.Correct, request, printClaimed("Corrected", request.Project))
		},
	}
	cmd.Flags().Var(nonEmpty(&request.Project), "project", "put it in the project `P`")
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
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Supersedes = a.tenant, args[0]
			return show(cmd.Context(), a, owner.Memory.Retract, request, printClaimed("Retracted", request.Project))
		},
	}
	cmd.Flags().Var(nonEmpty(&request.Project), "project", "put it in the project `P`")
	cmd.Flags().StringVar(&request.Reason, "reason", "", "say `WHY`, for the history")
	addAttribution(cmd, &request.Attribution, &request.ID)
	addExpectedOffset(cmd, &request.ExpectedOffset)
	return cmd
}
