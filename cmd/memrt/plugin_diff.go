package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// maxChanges bounds the changes that are shown for one question.
const maxChanges = 20

func init() { register("plugin", newPluginDiff) }

func newPluginDiff(a *app) *cobra.Command {
	var request runtime.DiffRequest
	var check bool
	cmd := &cobra.Command{
		Use:   "diff [OLD_FILE] NEW_FILE",
		Short: "Run two versions on the log and show the answers that differ",
		Long: `Run two versions of a plugin on the tenant's log, ask both their example queries,
and show the answers that differ. The old version is by default the installed one.`,
		Example: `  memrt plugin diff tickets.wasm --ask 'open {"team": "billing"}'`,
		Args:    arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Tenant = a.tenant
			if request.New, err = a.readModule(cmd.Context(), args[len(args)-1]); err == nil && len(args) == 2 {
				request.Old, err = a.readModule(cmd.Context(), args[0])
			}
			if err != nil {
				return err
			}
			diff, err := call(cmd.Context(), a, owner.Memory.Diff, request)
			if err != nil {
				return err
			}
			if diff.Asked == 0 {
				return errors.New("nothing was compared, since neither version has an example query: add --ask")
			}
			if err = a.print(diff, func(p *printer) { printDiff(p, diff) }); check && len(diff.Differences) > 0 {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().Var(question(&request.Questions), "ask", "also ask `'QUERY [JSON]'`; repeatable")
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if any answer differs")
	return cmd
}

func question(questions *[]runtime.Question) parsed {
	return func(text string) error {
		name, arguments, found := strings.Cut(strings.TrimSpace(text), " ")
		asked := runtime.Question{Query: name}
		if found {
			asked.Arguments = []byte(arguments)
			if err := checkArguments(asked.Arguments); err != nil {
				return err
			}
		}
		*questions = append(*questions, asked)
		return nil
	}
}

func printDiff(p *printer, diff runtime.Diff) {
	for _, d := range diff.Differences {
		p.linef("%s %s", bold(d.Query), string(d.Arguments))
		changes := compare(nil, "", decodeAnswer(d.Old), decodeAnswer(d.New))
		for _, c := range changes[:min(len(changes), maxChanges)] {
			p.linef("  %s: %s → %s", c.path, bad(brief(c.before)), good(brief(c.after)))
		}
		if len(changes) > maxChanges {
			p.linef("  %s", dim(fmt.Sprintf("and %d more, which --json shows", len(changes)-maxChanges)))
		}
		p.linef("")
	}
	p.linef("%s %s → %s, up to offset %d: %d of %s changed.",
		bold(diff.Plugin), diff.OldVersion, diff.NewVersion, diff.Offset, len(diff.Differences), count(diff.Asked, "answer"))
}

// decodeAnswer gives an answer as plain values, with every digit of its numbers.
func decodeAnswer(answer runtime.Answer) (value any) {
	data, _ := json.Marshal(answer) // It holds nothing that could fail to encode.
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

type change struct {
	path          string
	before, after any
}

// absent stands for a member or an item that one side lacks.
type absent struct{}

// compare appends the smallest parts in which two JSON values differ.
func compare(changes []change, path string, before, after any) []change {
	left, right := members(before), members(after)
	if left == nil || reflect.TypeOf(before) != reflect.TypeOf(after) {
		if reflect.DeepEqual(before, after) {
			return changes
		}
		return append(changes, change{strings.TrimPrefix(path, "."), before, after})
	}
	for step := range left {
		if _, ok := right[step]; !ok {
			right[step] = absent{}
		}
	}
	for _, step := range slices.SortedFunc(maps.Keys(right), compareSteps) {
		was, ok := left[step]
		if !ok {
			was = absent{}
		}
		changes = compare(changes, path+step, was, right[step])
	}
	return changes
}

// members keys the parts of an object or an array by their step in a path.
func members(value any) map[string]any {
	parts := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			parts["."+name] = member
		}
	case []any:
		for i, item := range value {
			parts[fmt.Sprintf("[%d]", i)] = item
		}
	default:
		return nil
	}
	return parts
}

// compareSteps orders names by their text, and indexes by their value.
func compareSteps(a, b string) int {
	if a[0] == '[' && len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

func brief(value any) string {
	if _, ok := value.(absent); ok {
		return "absent"
	}
	var text strings.Builder
	_ = newPrinter(&text, false).json(value) // It was decoded from JSON.
	return clip(strings.TrimSpace(text.String()), 100)
}
