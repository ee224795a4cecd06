package bert

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/memrt/memrt/runtime/provider/local/internal/kernel"
	"github.com/memrt/memrt/runtime/provider/local/internal/safetensors"
)

// Output says what a model makes of the last layer's tokens.
type Output int

// The outputs of a model.
const (
	MeanToken  Output = iota // the mean of the tokens, at unit length
	FirstToken               // the [CLS] token, at unit length
	Score                    // one number: the logit of a classifier on [CLS]
)

// Model is safe for concurrent use. Its file is unmapped once no model uses it.
type Model struct {
	file   *safetensors.File
	config Config
	output Output

	words, positions, segments []float32
	inputNorm                  kernel.Norm
	layers                     []layer
	pooler, classifier         linear // for Score only

	passes *sync.Pool
}

type layer struct {
	query, key, value, merge linear
	attentionNorm            kernel.Norm
	widen, narrow            linear
	outputNorm               kernel.Norm
}

type linear struct {
	weights kernel.Matrix
	bias    []float32
	// quantised, unless nil, stands in for both.
	quantised *kernel.Quantised
}

// Open maps the weights at path. The config must have passed its Check.
func Open(path string, config Config, output Output) (*Model, error) {
	file, err := safetensors.Open(path)
	if err != nil {
		return nil, err
	}
	r := reader{file: file, config: config}
	m := r.model(output)
	if r.err != nil {
		file.Close()
		return nil, r.err
	}
	runtime.SetFinalizer(file, (*safetensors.File).Close)
	return m, nil
}

// reader finds a model's tensors, and keeps the first failure.
type reader struct {
	file   *safetensors.File
	config Config
	err    error
}

func (r *reader) model(output Output) *Model {
	c, root := r.config, ""
	if r.file.Has("bert.embeddings.word_embeddings.weight") {
		root = "bert."
	}
	m := &Model{
		file:      r.file,
		passes:    &sync.Pool{New: func() any { return new(pass) }},
		config:    c,
		output:    output,
		words:     r.floats(root+"embeddings.word_embeddings.weight", c.Vocabulary, c.Hidden),
		positions: r.floats(root+"embeddings.position_embeddings.weight", c.Positions, c.Hidden),
		segments:  r.floats(root+"embeddings.token_type_embeddings.weight", c.Segments, c.Hidden),
		inputNorm: r.norm(root + "embeddings.LayerNorm"),
	}
	for i := range c.Layers {
		m.layers = append(m.layers, r.layer(fmt.Sprintf("%sencoder.layer.%d.", root, i)))
	}
	if output == Score {
		m.pooler = r.linear(root+"pooler.dense", c.Hidden, c.Hidden)
		m.classifier = r.linear("classifier", 1, c.Hidden)
	}
	return m
}

func (r *reader) layer(prefix string) layer {
	hidden, wide := r.config.Hidden, r.config.Intermediate
	return layer{
		query:         r.linear(prefix+"attention.self.query", hidden, hidden),
		key:           r.linear(prefix+"attention.self.key", hidden, hidden),
		value:         r.linear(prefix+"attention.self.value", hidden, hidden),
		merge:         r.linear(prefix+"attention.output.dense", hidden, hidden),
		attentionNorm: r.norm(prefix + "attention.output.LayerNorm"),
		widen:         r.linear(prefix+"intermediate.dense", wide, hidden),
		narrow:        r.linear(prefix+"output.dense", hidden, wide),
		outputNorm:    r.norm(prefix + "output.LayerNorm"),
	}
}

func (r *reader) linear(name string, outputs, inputs int) linear {
	return linear{
		weights: kernel.Matrix{Data: r.floats(name+".weight", outputs, inputs), RowStride: inputs, ColumnStride: 1},
		bias:    r.floats(name+".bias", outputs),
	}
}

func (r *reader) norm(name string) kernel.Norm {
	return kernel.Norm{
		Gain:    r.floats(name+".weight", r.config.Hidden),
		Bias:    r.floats(name+".bias", r.config.Hidden),
		Epsilon: r.config.Epsilon,
	}
}

func (r *reader) floats(name string, shape ...int) (values []float32) {
	if r.err == nil {
		values, r.err = r.file.Floats(name, shape...)
	}
	return values
}
