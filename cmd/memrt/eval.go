package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newEval(a *app) *cobra.Command {
	var request runtime.EvalRequest
	var least float64
	cmd := &cobra.Command{
		Use:   "eval QUESTIONS",
		Short: "Score recall on your own labelled questions, arm by arm",
		Long: `Score recall on your own labelled questions, arm by arm. Append the events first.

QUESTIONS holds JSON Lines or a JSON array. Each question has the ids of the
events that answer it, and may name a project:

  {"query": "when is the deploy freeze?", "evidence": ["note-12"]}`,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := a.readText(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if request.Questions, err = parseQuestions(text); err != nil {
				return fmt.Errorf("%s: %w", inputName(args[0]), err)
			}
			request.Tenant = a.tenant
			evaluation, err := call(cmd.Context(), a, owner.Memory.Evaluate, request)
			if err != nil {
				return err
			}
			return errors.Join(a.print(evaluation, func(p *printer) { printEvaluation(p, evaluation) }), a.judgeEvaluation(evaluation, least))
		},
	}
	cmd.Flags().IntSliceVar(&request.Cutoffs, "cutoffs", nil, "score the top `K,L` hits (default 5,10,20)")
	cmd.Flags().BoolVar(&request.Rerank, "rerank", false, "also score with the reranker, which is slow")
	cmd.Flags().Var(parsed(func(text string) (err error) {
		if least, err = strconv.ParseFloat(text, 64); err == nil && least >= 0 && least <= 1 {
			return nil
		}
		return errors.New("it must be a number from 0 to 1")
	}), "min", "exit 1 if the last row is below this `SHARE` at any cutoff")
	return cmd
}

// parseQuestions reads objects that stand one after another, or in an array.
func parseQuestions(text []byte) (questions []runtime.LabelledQuestion, _ error) {
	err := foreign.EachObject(text, 1, func(object []byte, _ int) error {
		var q runtime.LabelledQuestion
		if json.Unmarshal(object, &q) != nil || strings.TrimSpace(q.Query) == "" || len(q.Evidence) == 0 {
			return errors.New(`a question needs "query", which is text, and "evidence", which is a list of event ids as strings`)
		}
		questions = append(questions, q)
		return nil
	})
	return questions, err
}

func printEvaluation(p *printer, e runtime.Evaluation) {
	header := []string{"ARM"}
	for _, cutoff := range e.Cutoffs {
		header = append(header, fmt.Sprint("RECALL@", cutoff))
	}
	var rows [][]any
	for _, score := range e.Scores {
		row := []any{bold(score.Name)}
		for _, share := range append(score.Recall, score.MRR) {
			if score.Status == runtime.Unavailable {
				row = append(row, "-")
			} else {
				row = append(row, fmt.Sprintf("%.3f", share))
			}
		}
		rows = append(rows, append(row, fmt.Sprintf("%.1f ms", score.MedianMillis), health(score.Status)))
	}
	p.table(append(header, "MRR", "MEDIAN", "STATUS"), rows)
	p.linef("\n%s", dim("Recall is the mean share of a question's evidence that was found, over "+count(e.Questions, "question")+"."))
}

func (a *app) judgeEvaluation(e runtime.Evaluation, least float64) error {
	if len(e.Unknown) > 0 {
		a.warn(fmt.Sprintf("no event has %s, such as %q, so they count as missed", count(len(e.Unknown), "evidence id"), e.Unknown[0]))
	}
	var told []string
	for _, score := range e.Scores {
		if score.Reason != "" && !slices.Contains(told, score.Reason) {
			told = append(told, score.Reason)
			a.warn(fmt.Sprintf("%s is %s: %s", score.Name, score.Status, score.Reason))
		}
	}
	if last := e.Scores[len(e.Scores)-1]; last.Recall[0] < least {
		return fmt.Errorf("%s has a recall@%d of %.3f, below the --min of %g", last.Name, e.Cutoffs[0], last.Recall[0], least)
	}
	return nil
}
