// Command provider is a whole memrt provider. It compares texts by spelling, so
// it finds a name or an identifier in spite of a typing mistake, and needs no
// model file. docs/reference/settings.md says how to run it.
//
// It imports only runtime/provider.
package main

import (
	"context"
	"hash/crc32"
	"log"
	"math"
	"strings"

	"github.com/memrt/memrt/runtime/provider"
)

const dimensions = 256

func main() {
	log.Fatal(provider.Serve(provider.Set{Embedder: trigrams{}, Reranker: trigrams{}}))
}

type trigrams struct{}

func (trigrams) Model(context.Context) (provider.Model, error) {
	return provider.Model{Name: "trigrams-v1", Dimensions: dimensions}, nil
}

func (trigrams) Embed(_ context.Context, _ provider.Purpose, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = embed(text)
	}
	return vectors, nil
}

func (trigrams) Rerank(_ context.Context, question string, texts []string) ([]float32, error) {
	asked := embed(question)
	scores := make([]float32, len(texts))
	for i, text := range texts {
		scores[i] = dot(asked, embed(text))
	}
	return scores, nil
}

// embed counts each run of three characters in a bucket chosen by its hash, and
// scales the counts to unit length.
func embed(text string) []float32 {
	vector := make([]float32, dimensions)
	runes := []rune("  " + strings.ToLower(text) + " ")
	for i := range len(runes) - 2 {
		vector[crc32.ChecksumIEEE([]byte(string(runes[i:i+3])))%dimensions]++
	}
	length := float32(math.Sqrt(float64(dot(vector, vector))))
	for i := range vector {
		vector[i] /= length
	}
	return vector
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
