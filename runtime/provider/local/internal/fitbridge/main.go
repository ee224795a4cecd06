// Command fitbridge fits the linear map from the multilingual model's vectors to the
// English model's, by ridge regression. It reads English texts, one a line, and
// writes bridge.bin. docs/internals/recall.md says which texts.
//
// It imports provider and local.
package main

import (
	"context"
	"io"
	"log"
	"math"
	"os"
	"strings"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
)

// ridge is the penalty on the weights, for vectors of unit length.
const ridge = 1

func main() {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	texts := strings.Split(strings.TrimSpace(string(input)), "\n")
	weights := fit(embed(local.MultilingualEmbedder, texts), embed(local.DefaultEmbedder, texts))
	if _, err := os.Stdout.Write(quantise(weights)); err != nil {
		log.Fatal(err)
	}
}

func embed(model string, texts []string) [][]float32 {
	vectors, err := local.NewEmbedder(local.Options{Model: model}).Embed(context.Background(), provider.Document, texts)
	if err != nil {
		log.Fatal(err)
	}
	return vectors
}

// fit solves (XᵀX + ridge·I) W = XᵀY, where X is from with a column of ones. The matrix
// is positive definite, so Gauss-Jordan elimination needs no pivoting.
func fit(from, to [][]float32) (weights [][]float64) {
	inputs := len(from[0]) + 1
	rows := make([][]float64, inputs)
	for i := range rows {
		rows[i] = make([]float64, inputs+len(to[0]))
		rows[i][i] = ridge
	}
	for n := range from {
		sample := append(append(from[n], 1), to[n]...)
		for i, row := range rows {
			for j, x := range sample {
				row[j] += float64(sample[i]) * float64(x)
			}
		}
	}
	for i, pivot := range rows {
		for k, row := range rows {
			factor := row[i] / pivot[i]
			if k == i {
				factor = 1 - 1/pivot[i]
			}
			for j := range row {
				row[j] -= factor * pivot[j]
			}
		}
		weights = append(weights, pivot[inputs:])
	}
	return weights
}

// quantise gives a row of signed bytes for each output. Only directions count, so the scale is dropped.
func quantise(weights [][]float64) (matrix []byte) {
	largest := 0.0
	for _, row := range weights {
		for _, weight := range row {
			largest = max(largest, math.Abs(weight))
		}
	}
	for output := range weights[0] {
		for _, row := range weights {
			matrix = append(matrix, byte(int8(math.Round(row[output]/largest*math.MaxInt8))))
		}
	}
	return matrix
}
