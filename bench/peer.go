package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
)

const (
	fts5Script    = "fts5_search.py"
	tantivyScript = "tantivy_search.py"
	stopWordsFile = "plugins/bm25/internal/words/stop_words.txt"
)

// peer is a running script of bench/peers, which reads its input and answers in lines of JSON.
type peer struct {
	Name string
	// Seconds is how long a keyword index took until its last text could be found.
	Seconds float64

	cmd     *exec.Cmd
	input   *bufio.Writer
	answers *json.Decoder
	stop    func() error
}

func (r *run) peerCommand(script string, args ...string) *exec.Cmd {
	args = append([]string{filepath.Join("bench", "peers", script), "--threads", fmt.Sprint(cores())}, args...)
	return exec.CommandContext(r.ctx, r.python, args...)
}

func (r *run) startPeer(script string, args ...string) *peer {
	return startProcess(r.peerCommand(script, args...))
}

func startProcess(cmd *exec.Cmd) *peer {
	cmd.Stderr = os.Stderr
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	stop := func() error { return errors.Join(stdin.Close(), cmd.Wait()) }
	return &peer{cmd: cmd, input: bufio.NewWriterSize(stdin, 1<<16), answers: json.NewDecoder(stdout), stop: stop}
}

// answer sends what is left of the input, and reads the next answer.
func (p *peer) answer(into any) {
	err := p.input.Flush()
	if err == nil {
		err = p.answers.Decode(into)
	}
	require(err == nil, "ask %s: %w", p.cmd, err)
}

// hits reads a search engine's answer, and adds the time that it took. The peer
// keeps its own time, so the pipes cost it nothing.
func (p *peer) hits(seconds *measure.Samples) []int {
	var answer struct {
		Hits    []int
		Seconds float64
	}
	p.answer(&answer)
	*seconds = append(*seconds, answer.Seconds)
	return answer.Hits
}

// withKeywordPeer has a script index the corpus. peers/keywords.py gives the protocol.
func (r *run) withKeywordPeer(script string, use func(*peer)) {
	dir := must(os.MkdirTemp(r.dir, "peer-"))
	defer finally(removing(dir))
	p := r.startPeer(script, "--dir", dir, "--stop-words", stopWordsFile, "--batch", fmt.Sprint(batchEvents), "--hits", fmt.Sprint(topHits))
	defer finally(p.stop)
	check(json.NewEncoder(p.input).Encode(r.corpus.Texts))
	p.answer(p)
	use(p)
}

func (p *peer) searchWords(question corpus.Question, seconds *measure.Samples) []int {
	check(json.NewEncoder(p.input).Encode(question.Text))
	return p.hits(seconds)
}

// sendVector and searchVector follow the protocol of peers/faiss_search.py.
func (p *peer) sendVector(vector []float32) {
	check(binary.Write(p.input, binary.LittleEndian, vector))
}

func (p *peer) searchVector(question []float32, seconds *measure.Samples) []int {
	p.sendVector(question)
	return p.hits(seconds)
}
