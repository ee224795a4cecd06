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
		if number++; !utf8.Valid(line) {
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

// readBatch reads a file of events that must fit one request.
func (a *app) readBatch(ctx context.Context, path string) ([]event.Event, error) {
	in, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return interruptible(ctx, func() (events []event.Event, _ error) {
		for reader, sizeBytes := event.NewReader(in), 0; ; {
			e, err := readEvent(reader)
			switch sizeBytes += e.Size(); {
			case errors.Is(err, io.EOF) && len(events) == 0:
				return nil, fmt.Errorf("%s has no events", in.name)
			case errors.Is(err, io.EOF):
				return events, nil
			case err != nil:
				return nil, fmt.Errorf("%s: %w", in.name, err)
			case len(events) == event.MaxBatchEvents || sizeBytes > event.MaxBatchBytes:
				return nil, fmt.Errorf("%s is past the limit of %d events or %d MiB: take a sample with 'memrt contract record'",
					in.name, event.MaxBatchEvents, event.MaxBatchBytes>>20)
			}
			events = append(events, e)
		}
	})
}

// readEvent returns the next event in the form that is stored.
func readEvent(reader *event.Reader) (event.Event, error) {
	e, err := reader.Read()
	if err != nil {
		return e, err
	}
	if err := e.Normalize(); err != nil {
		return e, &event.LineError{Line: reader.Line(), Err: err}
	}
	return e, nil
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
