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

// process is a running peer, which reads its input and answers in lines of JSON.
type process struct {
	cmd     *exec.Cmd
	input   *bufio.Writer
	answers *json.Decoder
}

func withProcess(cmd *exec.Cmd, use func(*process) error) error {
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
	err = use(&process{cmd, bufio.NewWriterSize(stdin, 1<<16), json.NewDecoder(stdout)})
	return errors.Join(err, stdin.Close(), cmd.Wait())
}

// answer sends what is left of the input, and reads the next answer.
func (p *process) answer(into any) error {
	err := p.input.Flush()
	if err == nil {
		err = p.answers.Decode(into)
	}
	if err != nil {
		return fmt.Errorf("ask %s: %w", p.cmd, err)
	}
	return nil
}

// hits reads a search engine's answer, and adds the time that it took. The peer
// keeps its own time, so the pipes cost it nothing.
func (p *process) hits(seconds *measure.Samples) ([]int, error) {
	var answer struct {
		Hits    []int
		Seconds float64
	}
	err := p.answer(&answer)
	*seconds = append(*seconds, answer.Seconds)
	return answer.Hits, err
}
