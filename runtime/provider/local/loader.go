package local

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/provider/local/internal/bert"
	"github.com/memrt/memrt/runtime/provider/local/internal/unigram"
	"github.com/memrt/memrt/runtime/provider/local/internal/wordpiece"
)

// retryDelay is how long a failure to load is repeated without a new attempt,
// so that with no network most calls fail at once.
const retryDelay = 15 * time.Second

// probe is the text by which a model is quantised. It is short, because the
// markers at a text's ends have the largest outliers.
const probe = "We moved the meeting to 9 on Friday."

// model is a loaded model.
type model struct {
	spec
	tokenizer interface {
		Size() int
		Tokens(text string, limit int) []int32
		Single(text string, maxTokens int) []int32
	}
	// pairs is the tokenizer if it can join two texts, as a reranker's must.
	pairs *wordpiece.Tokenizer
	// exact runs in float32, straight from the file. fast is made for the first
	// document, so a process that only asks questions never pays for it.
	exact, fast func() (*bert.Model, error)
	files       *files
}

// loader loads a model once, for all the callers that need it.
type loader struct {
	origin   origin
	readSpec func(*files) (spec, error)
	threads  int

	mu     sync.Mutex
	latest *attempt
}

// attempt is one try at loading. Its other fields are set before done closes.
type attempt struct {
	done  chan struct{}
	model *model
	err   error
	ended time.Time
}

func newLoader(options Options, defaultModel string, readSpec func(*files) (spec, error)) *loader {
	return &loader{origin: newOrigin(options, defaultModel), readSpec: readSpec, threads: max(options.Threads, 0)}
}

func (l *loader) get(ctx context.Context) (*model, error) { return l.await(ctx, retryDelay) }

// await waits for the latest attempt, and first starts another if that one
// failed at least delay ago.
func (l *loader) await(ctx context.Context, delay time.Duration) (*model, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l.mu.Lock()
	if l.latest == nil || l.latest.failedAgo(delay) {
		l.latest = l.start()
	}
	a := l.latest
	l.mu.Unlock()
	select {
	case <-a.done:
		return a.model, a.err
	case <-ctx.Done():
		return nil, fmt.Errorf("model %q is still being fetched or loaded: %w", l.origin.name, ctx.Err())
	}
}

func (a *attempt) failedAgo(delay time.Duration) bool {
	select {
	case <-a.done:
		return a.err != nil && time.Since(a.ended) >= delay
	default:
		return false
	}
}

// start loads apart from any caller: one with a short deadline must not undo a
// download that others wait for. The hub's timeouts bound it.
func (l *loader) start() *attempt {
	a := &attempt{done: make(chan struct{})}
	go func() {
		defer close(a.done)
		a.model, a.err = l.load(context.Background())
		a.ended = time.Now()
	}()
	return a
}

// load reads the small files first, to refuse a model before its weights come.
func (l *loader) load(ctx context.Context) (*model, error) {
	f, err := l.origin.fetching(ctx)
	if err != nil {
		return nil, err
	}
	m := new(model)
	if m.spec, err = l.readSpec(f); err != nil {
		return nil, err
	}
	data, err := f.read(tokenizerFile)
	if err != nil {
		return nil, err
	}
	if m.output != bert.Score && unigram.Describes(data) {
		m.tokenizer, err = unigram.Parse(data)
	} else {
		m.pairs, err = wordpiece.Parse(data)
		m.tokenizer = m.pairs
	}
	if err != nil {
		return nil, f.unusable(tokenizerFile, err)
	}
	if size := m.tokenizer.Size(); size > m.config.Vocabulary {
		return nil, f.unusable(tokenizerFile, fmt.Errorf("it has %d tokens, but the model knows %d", size, m.config.Vocabulary))
	}
	path, err := f.path(weightsFile)
	if err != nil {
		return nil, err
	}
	encoder, err := bert.Open(path, m.config, m.output)
	if err != nil {
		return nil, f.unusable(weightsFile, err)
	}
	m.exact = func() (*bert.Model, error) { return encoder, nil }
	m.fast = sync.OnceValues(func() (*bert.Model, error) {
		return encoder.Quantised(bert.Sequence{Tokens: m.tokenizer.Single(probe, m.maxTokens)}, l.threadCount())
	})
	m.files = f
	return m, nil
}

func (l *loader) fetch(ctx context.Context) error {
	m, err := l.await(ctx, 0)
	if err != nil {
		return err
	}
	if err := m.files.verify(); err != nil {
		l.discard()
		return err
	}
	return nil
}

// run turns each text into a sequence, and takes them through one of the model's encoders.
func (l *loader) run(ctx context.Context, m *model, choice func() (*bert.Model, error), texts []string, encode func(string) bert.Sequence) ([][]float32, error) {
	sequences := make([]bert.Sequence, len(texts))
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		sequences[i] = encode(text)
	}
	var outputs [][]float32
	encoder, err := choice()
	if err == nil {
		outputs, err = encoder.Run(ctx, sequences, l.threadCount())
	}
	if err != nil && ctx.Err() == nil {
		l.discard()
		return nil, m.files.unusable(weightsFile, err)
	}
	return outputs, err
}

func (l *loader) threadCount() int { return cmp.Or(l.threads, runtime.GOMAXPROCS(0)) }

// discard makes the next call load the files afresh, in case they are mended.
func (l *loader) discard() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.latest = nil
}
