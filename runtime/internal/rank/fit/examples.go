package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// talk is one conversation, which is a tenant of the store.
type talk struct {
	tenant    string
	set       int
	questions []runtime.LabelledQuestion
}

func load(ctx context.Context, store *runtime.Store, sets []string) (talks []talk, _ error) {
	for set, dir := range sets {
		files, _ := filepath.Glob(filepath.Join(dir, "*.events.jsonl"))
		if len(files) == 0 {
			return nil, fmt.Errorf("%s has no NAME.events.jsonl", dir)
		}
		for _, file := range files {
			name := strings.TrimSuffix(file, ".events.jsonl")
			t := talk{tenant: filepath.Base(name), set: set}
			events, err := readLines[event.Event](file)
			if err != nil {
				return nil, err
			}
			if t.questions, err = readLines[runtime.LabelledQuestion](name + ".questions.jsonl"); err != nil {
				return nil, err
			}
			if _, err := store.Append(ctx, t.tenant, events...); err != nil {
				return nil, err
			}
			if _, err := store.Sync(ctx, runtime.StatusRequest{Tenant: t.tenant}); err != nil {
				return nil, err
			}
			talks = append(talks, t)
		}
	}
	return talks, nil
}

func readLines[T any](path string) (values []T, _ error) {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		values = append(values, *new(T))
		if err := json.Unmarshal([]byte(line), &values[len(values)-1]); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, len(values), err)
		}
	}
	return values, err
}

// example is a question with its candidates.
type example struct {
	talk string
	set  int
	// weight keeps a set with few questions from being drowned by one with many.
	weight     float64
	candidates []candidate
}

type candidate struct {
	// values holds the features that are being fitted, and fixed the sum of the others' parts.
	values []float64
	fixed  float64
	// share is its part of the question's evidence.
	share float64
}

// ask runs real recalls, so that the features are those which the ranker sees.
func ask(ctx context.Context, store *runtime.Store, talks []talk, request runtime.RecallRequest, names []string) (examples []example, _ error) {
	// An explanation goes 20 past the limit, which makes all of the 100 candidates.
	request.Limit, request.Explain, request.MinRelevance = 80, true, new(0.0)
	sizes := map[int]float64{}
	for _, t := range talks {
		sizes[t.set] += float64(len(t.questions))
	}
	for _, t := range talks {
		for _, question := range t.questions {
			request.Tenant, request.Query = t.tenant, question.Query
			recalled, err := store.Recall(ctx, request)
			if err != nil {
				return nil, err
			}
			e := example{talk: t.tenant, set: t.set, weight: math.Sqrt(sizes[0] / sizes[t.set])}
			evidence := slices.Compact(slices.Sorted(slices.Values(question.Evidence)))
			for _, ranked := range recalled.Explanation.Fused {
				c := candidate{values: make([]float64, len(names))}
				for name, feature := range ranked.Features {
					if i := slices.Index(names, name); i >= 0 {
						c.values[i] = feature.Value
					} else if name != "in_effect" { // That one follows from the weights.
						c.fixed += feature.Part
					}
				}
				if slices.Contains(evidence, ranked.ID) {
					c.share = 1 / float64(len(evidence))
				}
				e.candidates = append(e.candidates, c)
			}
			examples = append(examples, e)
		}
	}
	return examples, nil
}

// blind returns the examples without one feature.
func blind(examples []example, feature int) []example {
	examples = slices.Clone(examples)
	for i := range examples {
		examples[i].candidates = slices.Clone(examples[i].candidates)
		for j := range examples[i].candidates {
			c := &examples[i].candidates[j]
			c.values = slices.Clone(c.values)
			c.values[feature] = 0
		}
	}
	return examples
}
