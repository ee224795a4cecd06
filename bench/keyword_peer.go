package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
)

const (
	fts5Script    = "fts5_search.py"
	tantivyScript = "tantivy_search.py"
	stopWordsFile = "plugins/bm25/internal/words/stop_words.txt"
)

// keywordPeer is a running script that has indexed the corpus. peers/keywords.py
// gives the protocol.
type keywordPeer struct {
	*process
	Name string
	// Seconds is how long it took until the last text could be found.
	Seconds float64
}

func withKeywordPeer(ctx context.Context, r *run, script string, use func(keywordPeer) error) error {
	dir, err := os.MkdirTemp(r.dir, "peer-")
	if err != nil {
		return err
	}
	cmd := r.pythonPeer(ctx, script, "--dir", dir, "--stop-words", stopWordsFile, "--batch", fmt.Sprint(batchEvents), "--hits", fmt.Sprint(topHits))
	err = withProcess(cmd, func(peer *process) error {
		if err := json.NewEncoder(peer.input).Encode(r.corpus.Texts); err != nil {
			return fmt.Errorf("send %s its texts: %w", script, err)
		}
		index := keywordPeer{process: peer}
		if err := peer.answer(&index); err != nil {
			return err
		}
		return use(index)
	})
	return errors.Join(err, os.RemoveAll(dir))
}

func (x keywordPeer) search(question corpus.Question, seconds *measure.Samples) ([]int, error) {
	if err := json.NewEncoder(x.input).Encode(question.Text); err != nil {
		return nil, err
	}
	return x.hits(seconds)
}
