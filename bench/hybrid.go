package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"slices"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/provider"
)

const hybridQuestions = 300

// recallWays are the default arms together, and then each that ranks by itself.
var recallWays = [][]string{nil, {"bm25"}, {"vector"}}

func benchHybrid(ctx context.Context, r *run) ([]measure.Row, error) {
	questions := r.corpus.Questions(hybridQuestions, r.seed)
	options := r.options("hybrid")
	options.Embedder = newHashEmbedder(r.seed)
	var seconds []measure.Samples
	err := withStore(ctx, options, func(store *runtime.Store) (err error) {
		if err := (indexes{}).appendAll(ctx, store, r.corpus.Events); err != nil {
			return err
		}
		log.Printf("  appended %d events; waiting for their vectors", len(r.corpus.Events))
		if _, err := settle(ctx, store); err != nil {
			return err
		}
		var turns []measure.Turn
		for _, arms := range recallWays {
			turns = append(turns, recallTurn(ctx, store, questions, arms))
		}
		seconds, err = measure.Interleave(searchRounds, turns...)
		return err
	})
	if err = errors.Join(err, os.RemoveAll(options.Dir)); err != nil {
		return nil, err
	}
	alone := []float64{seconds[1].Median(), seconds[2].Median()}
	slowest := slices.Index(alone, slices.Max(alone))
	return []measure.Row{{
		Work: "Hybrid recall, median", Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: fmt.Sprintf("Its %s arm alone", recallWays[1+slowest][0]), PeerFigure: alone[slowest], Target: measure.AtMost(1.5),
		Check: fmt.Sprintf("bm25 alone takes %s and vector alone %s", measure.Seconds(alone[0]), measure.Seconds(alone[1])),
	}}, nil
}

// recallTurn asks a round's share of the questions. Every arm must answer in whole.
func recallTurn(ctx context.Context, store *runtime.Store, questions []corpus.Question, arms []string) measure.Turn {
	return func(round int, seconds *measure.Samples) error {
		for _, question := range measure.Share(questions, round, searchRounds) {
			var recalled runtime.Recalled
			err := seconds.Time(func() (err error) {
				recalled, err = store.Recall(ctx, runtime.RecallRequest{Query: question.Text, Arms: arms})
				return err
			})
			if err != nil {
				return err
			}
			for name, arm := range recalled.Arms {
				if arm.Status != runtime.OK {
					return fmt.Errorf("the arm %s is %s: %s", name, arm.Status, arm.Reason)
				}
			}
		}
		return nil
	}
}

// hashEmbedder gives any text one of the synthetic vectors, by its hash. Those
// of questions are made beforehand, so that embedding one takes no time.
type hashEmbedder struct {
	preparedEmbedder
	questions [][]float32
}

func newHashEmbedder(seed uint64) hashEmbedder {
	h := hashEmbedder{preparedEmbedder{corpus.NewVectors(seed)}, make([][]float32, hybridQuestions)}
	for i := range h.questions {
		h.questions[i] = h.vectors.At(i)
	}
	return h
}

func (h hashEmbedder) Embed(_ context.Context, purpose provider.Purpose, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		if hash := int(crc32.ChecksumIEEE([]byte(text))); purpose == provider.Question {
			vectors[i] = h.questions[hash%len(h.questions)]
		} else {
			vectors[i] = h.vectors.At(hash)
		}
	}
	return vectors, nil
}
