// Command fit chooses the ranker's weights on labelled conversations, and judges them by
// leaving each conversation out in turn. docs/internals/recall.md says how to run it.
//
// It imports the runtime, the local models and package rank.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/provider/local"
)

func main() {
	data := flag.String("data", "", "the store's `directory`, which keeps the embeddings for the next run")
	out := flag.String("o", "runtime/internal/rank/weights.json", "the `file` of weights to rewrite")
	rerank := flag.Bool("rerank", false, "fit only the reranker's weight, given the others")
	flag.Parse()
	if *data == "" || flag.NArg() == 0 {
		log.Fatal("usage: fit -data DIR [-rerank] SET..., where a set is a folder of NAME.events.jsonl and NAME.questions.jsonl")
	}
	if err := run(context.Background(), *data, *out, *rerank, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, data, out string, rerank bool, sets []string) error {
	var weights map[string]map[string]float64
	text, err := os.ReadFile(out)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &weights); err != nil {
		return fmt.Errorf("%s: %w", out, err)
	}
	store, err := runtime.Open(ctx, runtime.Options{Dir: data, Embedder: local.NewEmbedder(local.Options{}), Reranker: local.NewReranker(local.Options{})})
	if err != nil {
		return err
	}
	defer store.Close()
	talks, err := load(ctx, store, sets)
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(rank.FittedFeatures(), func(name string) bool { return (name == rank.RerankSignal) != rerank })
	for _, way := range []struct {
		name string
		arms []string
	}{{rank.ByBoth, []string{"bm25", "vector"}}, {rank.ByKeywords, []string{"bm25"}}, {rank.ByMeaning, []string{"vector"}}} {
		if rerank && way.name != rank.ByBoth {
			weights[way.name][rank.RerankSignal] = weights[rank.ByBoth][rank.RerankSignal]
			continue
		}
		examples, err := ask(ctx, store, talks, runtime.RecallRequest{Arms: way.arms, Rerank: rerank}, names)
		if err != nil {
			return err
		}
		fitted := fit(examples, make([]float64, len(names)))
		for i, name := range names {
			weights[way.name][name] = math.Round(100*fitted[i]) / 100
		}
		fmt.Printf("\n%s: recall@10 for each of %v, before the test of relevance\n", way.name, sets)
		report(examples, fitted, names, way.name == rank.ByBoth)
	}
	if text, err = json.MarshalIndent(weights, "", "  "); err != nil {
		return err
	}
	return os.WriteFile(out, append(text, '\n'), 0o644)
}

func report(examples []example, weights []float64, names []string, eachFeature bool) {
	whole := bySet(examples, func(e example) float64 { return e.recall(weights) })
	fmt.Printf("%-24s %.3f\n", "fitted on all", whole)
	without := map[string][]float64{}
	fmt.Printf("%-24s %.3f\n", "leaving each one out", bySet(examples, func(e example) float64 {
		if without[e.talk] == nil {
			without[e.talk] = fit(slices.DeleteFunc(slices.Clone(examples), func(other example) bool { return other.talk == e.talk }), weights)
		}
		return e.recall(without[e.talk])
	}))
	for i := 0; eachFeature && i < len(names); i++ {
		rest := fit(blind(examples, i), weights)
		rest[i] = 0
		adds := bySet(examples, func(e example) float64 { return e.recall(weights) - e.recall(rest) })
		fmt.Printf("%-16s %+6.2f adds %+.3f\n", names[i], weights[i], adds)
	}
}

// bySet returns the mean of a measure for each set.
func bySet(examples []example, measure func(example) float64) []float64 {
	sums := make([]float64, examples[len(examples)-1].set+1)
	counts := slices.Clone(sums)
	for _, e := range examples {
		sums[e.set] += measure(e)
		counts[e.set]++
	}
	for i := range sums {
		sums[i] /= counts[i]
	}
	return sums
}
