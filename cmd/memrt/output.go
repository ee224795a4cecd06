package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/memrt/memrt/cmd/memrt/internal/atomicfile"
	"github.com/memrt/memrt/internal/unixpath"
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
	return atomicfile.Write(path, 0o600, func(file io.Writer) error { return buffered(file, write) })
}

// resolved follows symbolic links, so that a rename replaces a link's file and not the link.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return unixpath.Resolve(absolute)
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
