package bert

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	// groupTokens is about how many tokens go through the layers together:
	// enough to reuse a layer's weights while they are cached, and few enough
	// that the activations stay cached too.
	groupTokens = 512
	// shortTokens is the size of a call that is over in a few milliseconds.
	// Longer calls give way to other goroutines as they go, so that a question
	// does not wait for the scheduler to preempt a batch.
	shortTokens = 64
)

// Failures of the weights that only running them shows.
var (
	errNotFinite  = errors.New("damaged: its weights give results that are not numbers")
	errUnreadable = errors.New("it was cut short or became unreadable while in use")
)

// Sequence is one input: from 1 to Config.Positions tokens of the vocabulary.
type Sequence struct {
	Tokens []int32
	// SecondAt is where the second text of a pair starts, or 0 for one text.
	SecondAt int
}

// Run returns the output for each sequence, using up to threads goroutines.
// An error is the context's, or else the fault of the weights' file.
func (m *Model) Run(ctx context.Context, sequences []Sequence, threads int) ([][]float32, error) {
	outputs := make([][]float32, len(sequences))
	total := countTokens(sequences)
	// Equal groups, in a multiple of the threads, finish together.
	groups := max(1, divideUp(total, threads*groupTokens)) * threads
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(threads)
	start, taken, group := 0, 0, 1
	for i, s := range sequences {
		taken += len(s.Tokens)
		if taken*groups < group*total {
			continue
		}
		in, out := sequences[start:i+1], outputs[start:i+1]
		workers.Go(func() error {
			p := m.passes.Get().(*pass)
			defer m.passes.Put(p)
			p.yield = total > shortTokens
			return m.runGroup(ctx, p, in, out)
		})
		start, group = i+1, taken*groups/total+1
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return outputs, nil
}

func (m *Model) runGroup(ctx context.Context, p *pass, sequences []Sequence, outputs [][]float32) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return m.reading(func() error {
		p.reset(m.config, sequences)
		p.embed(m, sequences)
		for i := range m.layers {
			if err := ctx.Err(); err != nil {
				return err
			}
			p.runLayer(&m.layers[i], sequences)
		}
		return p.collect(m, sequences, outputs)
	})
}

// reading runs work that reads the mapped weights. Reading a page that the file
// no longer has is a memory fault, which becomes an error.
func (m *Model) reading(work func() error) (err error) {
	defer runtime.KeepAlive(m.file)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); isMemoryFault(cause) {
			err = errUnreadable
		} else if cause != nil {
			panic(cause)
		}
	}()
	return work()
}

// isMemoryFault goes by the message, because emulators report a fault without
// the address that would give it a type of its own.
func isMemoryFault(cause any) bool {
	err, ok := cause.(runtime.Error)
	return ok && strings.Contains(err.Error(), "invalid memory address")
}

func countTokens(sequences []Sequence) (total int) {
	for _, s := range sequences {
		total += len(s.Tokens)
	}
	return total
}

func divideUp(a, b int) int { return (a + b - 1) / b }
