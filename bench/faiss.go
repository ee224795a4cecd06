package main

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
)

// faissIndex is a running peers/faiss_search.py.
type faissIndex struct {
	*process
	name string
}

func withFAISS(ctx context.Context, r *run, vectors *corpus.Vectors, count int, use func(faissIndex) error) error {
	cmd := r.pythonPeer(ctx, "faiss_search.py", "--count", fmt.Sprint(count), "--dimensions", fmt.Sprint(corpus.Dimensions), "--hits", fmt.Sprint(topHits))
	return withProcess(cmd, func(peer *process) error {
		for i := range count {
			if err := binary.Write(peer.input, binary.LittleEndian, vectors.At(i)); err != nil {
				return fmt.Errorf("send FAISS its vectors: %w", err)
			}
		}
		index := faissIndex{process: peer}
		if err := peer.answer(&index.name); err != nil {
			return err
		}
		return use(index)
	})
}

func (x faissIndex) search(question []float32, seconds *measure.Samples) ([]int, error) {
	if err := binary.Write(x.input, binary.LittleEndian, question); err != nil {
		return nil, err
	}
	return x.hits(seconds)
}
