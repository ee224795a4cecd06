package local

import (
	_ "embed" // For the bridge.

	"github.com/memrt/memrt/runtime/provider"
)

// bridgeMatrix has a row of signed bytes for each dimension of [DefaultEmbedder], and a
// column for each of [MultilingualEmbedder] and for a constant. internal/fitbridge makes it.
//
//go:embed bridge.bin
var bridgeMatrix string

// Companion returns [MultilingualEmbedder] if [Options] named no model, and else nil.
func (e *Embedder) Companion() *provider.Companion { return e.companion }

// bridge gives about the direction that the English model would give the text's
// translation. The multilingual one puts a text and its translation close together,
// so a map that was fitted on English serves every language.
func bridge(vector []float32) []float32 {
	mapped := make([]float32, defaultDimensions)
	for i := range mapped {
		row := bridgeMatrix[i*(defaultDimensions+1):]
		mapped[i] = float32(int8(row[defaultDimensions]))
		for j, x := range vector {
			mapped[i] += x * float32(int8(row[j]))
		}
	}
	return mapped
}
