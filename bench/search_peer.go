package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/memrt/memrt/bench/internal/measure"
)

// searchPeer is a running script that indexes what it is sent, and then answers
// questions. It keeps its own time, so the pipes cost it nothing.
type searchPeer struct {
	script  string
	input   *bufio.Writer
	answers *json.Decoder
}

func withSearchPeer(cmd *exec.Cmd, use func(*searchPeer) error) error {
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = use(&searchPeer{cmd.Args[1], bufio.NewWriterSize(stdin, 1<<16), json.NewDecoder(stdout)})
	return errors.Join(err, stdin.Close(), cmd.Wait())
}

// hits reads the answer to a question, and adds the time that it took.
func (p *searchPeer) hits(seconds *measure.Samples) ([]int, error) {
	var answer struct {
		Hits    []int
		Seconds float64
	}
	err := p.answer(&answer)
	*seconds = append(*seconds, answer.Seconds)
	return answer.Hits, err
}

func (p *searchPeer) answer(into any) error {
	err := p.input.Flush()
	if err == nil {
		err = p.answers.Decode(into)
	}
	if err != nil {
		return fmt.Errorf("ask %s: %w", p.script, err)
	}
	return nil
}
