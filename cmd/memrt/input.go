package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// maxTextBytes bounds a schema, a note or a query's arguments read from a file.
const maxTextBytes = event.MaxBytes

// input is a file that the user named, or stdin.
type input struct {
	io.ReadCloser
	name string
	// stream means that it may pause before it ends, as a pipe does.
	stream   bool
	terminal bool
}

// open opens a file, or stdin for "-".
func (a *app) open(path string) (input, error) {
	if path == "-" {
		if isTerminal(a.stdin) {
			a.notes.linef("%s", dim("Reading from the terminal. End with Ctrl-D."))
		}
		return input{io.NopCloser(a.stdin), inputName(path), !isRegular(a.stdin), isTerminal(a.stdin)}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return input{}, err
	}
	return input{file, path, !isRegular(file), isTerminal(file)}, nil
}

func inputName(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

func isRegular(stream io.Reader) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// readModule reads a plugin's .wasm file.
func (a *app) readModule(ctx context.Context, path string) ([]byte, error) {
	return a.read(ctx, path, runtime.MaxModuleBytes, func(r io.Reader) io.Reader { return r })
}

// readText reads a text file as UTF-8, with no byte-order mark.
func (a *app) readText(ctx context.Context, path string) ([]byte, error) {
	text, err := a.read(ctx, path, maxTextBytes, usertext.NewReader)
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return nil, fmt.Errorf("%s: line %d is not valid UTF-8: save the file as UTF-8", inputName(path), number)
		}
	}
	return text, err
}

func (a *app) read(ctx context.Context, path string, limitBytes int, decode func(io.Reader) io.Reader) ([]byte, error) {
	in, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := interruptible(ctx, func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(decode(in), int64(limitBytes)+1))
	})
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0:
		return nil, fmt.Errorf("%s is empty", in.name)
	case len(data) > limitBytes:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", in.name, limitBytes>>20)
	}
	return data, nil
}

// interruptible lets Ctrl-C end a wait for input, which no context can cancel.
// The read is left behind, for the process is about to exit.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var none, value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// rereadable returns the input as a file, which for a pipe is a copy with no name.
func (in input) rereadable(ctx context.Context) (*os.File, error) {
	if file, ok := in.ReadCloser.(*os.File); ok && !in.stream {
		return file, nil
	}
	file, err := os.CreateTemp("", "memrt-import-")
	if err != nil {
		return nil, err
	}
	removal := os.Remove(file.Name())
	_, err = interruptible(ctx, func() (int64, error) { return io.Copy(file, in) })
	return file, errors.Join(removal, err)
}
