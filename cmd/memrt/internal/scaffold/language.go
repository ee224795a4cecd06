// Package scaffold starts a plugin's directory and builds it, with no checkout
// of memrt: the SDK comes from the binary itself.
//
// Of memrt it imports only the root package, which holds the SDK's source, and
// the binder, for its rule on names.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// language is all that differs between SDKs. A new one is an entry in
// languages, a directory of that name under templates, and a file like golang.go.
type language struct {
	name string
	// marks are patterns of file names, any of which shows a plugin in this language.
	marks []string
	// sources are patterns of the file names whose change calls for a build.
	sources []string
	// sdk returns the files that a plugin keeps in sdkDir.
	sdk func() (files, error)
	// build compiles the plugin in dir to output. Both paths are absolute.
	build func(ctx context.Context, dir, output string) error
}

var languages = []language{golang, rust}

// Languages returns the names that [Options] accepts, the default first.
func Languages() []string {
	names := make([]string, len(languages))
	for i, l := range languages {
		names[i] = l.name
	}
	return names
}

func languageNamed(name string) (*language, error) {
	i := slices.Index(Languages(), name)
	if i < 0 {
		return nil, fmt.Errorf("there is no SDK for %q: the languages are %s", name, strings.Join(Languages(), ", "))
	}
	return &languages[i], nil
}

func languageOf(dir string) (*language, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("find the plugin's directory: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: give the directory that holds the plugin's source", dir)
	}
	for i := range languages {
		for _, mark := range languages[i].marks {
			if found, _ := fs.Glob(os.DirFS(dir), mark); len(found) > 0 {
				return &languages[i], nil
			}
		}
	}
	return nil, fmt.Errorf("%s holds no plugin source, such as a main.go: start one with `memrt plugin new`", dir)
}

// Build compiles the plugin in dir to the file output. The same source and
// toolchain give the same bytes, wherever dir is. A compiler's messages come
// back in the error, and output is then left as it was.
func Build(ctx context.Context, dir, output string) error {
	l, err := languageOf(dir)
	if err != nil {
		return err
	}
	if info, err := os.Stat(output); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory: name the .wasm file to write", output)
	}
	if output, err = filepath.Abs(output); err != nil {
		return err
	}
	source, err := realPath(dir)
	if err != nil {
		return err
	}
	if err := l.build(ctx, source, output); err != nil {
		return fmt.Errorf("build %s: %w", dir, err)
	}
	return nil
}

// realPath names a directory as a program that runs in it will.
func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// compile runs a toolchain, and returns what it printed as the error if it fails.
func compile(ctx context.Context, command *exec.Cmd) error {
	printed, err := command.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, new(*exec.ExitError)) && len(printed) > 0:
		return fmt.Errorf("%s failed:\n%s", command.Args[0], strings.TrimSpace(string(printed)))
	default:
		return err
	}
}

// Module is [Build], with no file left behind.
func Module(ctx context.Context, dir string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "memrt-dev-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "plugin.wasm")
	if err := Build(ctx, dir, output); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}
