package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newQuery(a *app) *cobra.Command {
	var request runtime.QueryRequest
	cmd := &cobra.Command{
		Use:   "query PLUGIN QUERY [JSON]",
		Short: "Ask one of a plugin's queries",
		Long: `Ask one of a plugin's queries. JSON is an object of arguments, or - to read it
from stdin. 'memrt plugin inspect PLUGIN' lists the queries and their arguments.`,
		Example: `  memrt query domainindex index
  memrt query bm25 search '{"query": "deploy freeze", "limit": 3}'
  memrt query graph stats --as-of 2024-05-08T13:56:00Z`,
		Annotations: annotations(readsStore),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Tenant, request.Plugin, request.Query, request.Wait = a.tenant, args[0], args[1], a.wait
			if len(args) == 3 {
				request.Arguments = []byte(args[2])
				if args[2] == "-" {
					if request.Arguments, err = a.readText(cmd.Context(), "-"); err != nil {
						return err
					}
				}
				if err := checkArguments(request.Arguments); err != nil {
					return usageError{err}
				}
			}
			answer, err := call(cmd.Context(), a, owner.Memory.Query, request)
			if err != nil {
				return err
			}
			return a.printAnswer(request.Plugin, answer)
		},
	}
	addAsOf(cmd, &request.AsOf)
	return cmd
}

func checkArguments(arguments []byte) error {
	if err := json.Unmarshal(arguments, new(json.RawMessage)); err != nil {
		return fmt.Errorf(`the arguments are not JSON (%w): quote them for the shell, as in '{"limit": 3}'`, err)
	}
	return nil
}

func (a *app) printAnswer(plugin string, answer runtime.Answer) (err error) {
	if a.json {
		err = a.out.json(answer)
	} else if answer.Status != runtime.Unavailable {
		err = printResult(a.out, answer.Result)
	}
	if answer.Note != "" && !a.json {
		a.warn(answer.Note)
	}
	switch answer.Status {
	case runtime.Unavailable:
		return fmt.Errorf("the answer is unavailable: %s", about(plugin, answer.Reason))
	case runtime.Partial:
		a.warn("the answer is partial: " + answer.Reason)
	}
	return err
}

// printResult prints indented JSON, except that a "text" of several lines is
// printed as those lines, with the other fields below.
func printResult(p *printer, result json.RawMessage) error {
	var fields map[string]json.RawMessage
	var text string
	if json.Unmarshal(result, &fields) != nil || json.Unmarshal(fields["text"], &text) != nil || !strings.Contains(text, "\n") {
		return p.indentedJSON(result)
	}
	p.text("", text)
	delete(fields, "text")
	if len(fields) == 0 {
		return nil
	}
	p.linef("")
	return p.json(fields)
}
