package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// writeFile gives write a private file, or stdout for "-". The file takes its
// name only once it is whole and durable.
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	if path == "-" {
		return buffered(a.stdout, write)
	}
	path = resolved(path)
	if log := resolved(filepath.Join(a.data, logName)); path == log || filepath.Dir(path) == log {
		return fmt.Errorf("%s is in the store's own log, which writing it could damage: name a file elsewhere", path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: name one, or give - for stdout", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err := errors.Join(buffered(file, write), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// resolved follows symbolic links, so that a rename replaces a link's file and not the link.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 256<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// printBeside prints the result of a command that wrote a file, on stderr if stdout was that file.
func (a *app) printBeside(path string, result any, readable func(*printer)) error {
	if path != "-" {
		return a.print(result, readable)
	}
	if isTerminal(a.stderr) {
		readable(a.notes)
	}
	return nil
}
