// Package config finds and reads the config file. It knows the file's form, and
// leaves the meaning of its keys to the command line.
//
// The hook may import it, so it imports nothing that is slow to start.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/internal/usertext"
)

const maxFileBytes = 1 << 20

// File is a config file.
type File struct {
	// Path is absolute. Found is false if it is the default, and there is no file.
	Path  string
	Found bool
	// Values holds a table as a map[string]any.
	Values map[string]any
}

// Load reads the file that is named, or else $MEMRT_CONFIG's, or else the user's
// own. Only that last may be missing.
func Load(named string) (f File, err error) {
	named = cmp.Or(named, os.Getenv("MEMRT_CONFIG"))
	if f.Path, err = unixpath.Abs(cmp.Or(named, unixpath.Join(unixpath.ConfigHome(), "memrt", "config.toml"))); err != nil {
		return f, fmt.Errorf("cannot find the config file: %w", err)
	}
	file, err := os.Open(f.Path)
	if named == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
		return f, nil
	} else if err != nil {
		return f, fmt.Errorf("cannot read the config file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(usertext.NewReader(file), maxFileBytes+1))
	switch {
	case err != nil:
		return f, fmt.Errorf("cannot read the config file: %w", err)
	case len(text) > maxFileBytes:
		return f, fmt.Errorf("%s is past the limit of %d MiB, so it is no config file", f.Path, maxFileBytes>>20)
	}
	f.Found, err = true, toml.Unmarshal(text, &f.Values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return f, fmt.Errorf("%s: line %d, column %d is not valid TOML: %s", f.Path, line, column, strings.TrimPrefix(err.Error(), "toml: "))
	} else if err != nil {
		return f, fmt.Errorf("%s is not valid TOML: %w", f.Path, err)
	}
	return f, nil
}

// Resolve returns a path of the file's as one that holds in any working
// directory: ~ is the user's home, and the rest start beside the file.
func (f File) Resolve(path string) string {
	switch {
	case path == "" || unixpath.IsAbs(path):
		return path
	case path == "~" || strings.HasPrefix(path, "~/"):
		return unixpath.Join(unixpath.Home(), path[1:])
	}
	return unixpath.Join(unixpath.Dir(f.Path), path)
}

// Text returns a top-level value that is a string, or "".
func (f File) Text(key string) string {
	text, _ := f.Values[key].(string)
	return text
}

// Place returns the data directory and the server that the environment and then
// the file give. Either may be empty. A directory in the environment outranks a
// server in the file.
func (f File) Place() (data, server string) {
	data, server = os.Getenv("MEMRT_DATA"), os.Getenv("MEMRT_SERVER")
	if data == "" {
		return f.Resolve(f.Text("data")), cmp.Or(server, f.Text("server"))
	}
	return data, server
}

// DefaultData is the data directory of a user who names none.
func DefaultData() string { return unixpath.Join(unixpath.DataHome(), "memrt") }
