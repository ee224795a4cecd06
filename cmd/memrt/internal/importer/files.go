package importer

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime"
)

// Job is an import of histories or of Markdown, which may be many files.
type Job struct {
	Format foreign.Format
	Tenant string
	// Project, unless empty, is that of everything. Global puts Markdown in none.
	Project        string
	Global, DryRun bool
	// Target has the rules of capture, and learns the names of the projects.
	Target hook.Target

	files []file
	// many means that the user named a folder or an archive, so a file in it may be passed over.
	many                  bool
	doneBytes, totalBytes atomic.Uint64
}

// file is one of a job's. Its path is absolute, or empty if it has none of its own.
type file struct {
	name, path string
	sizeBytes  int64
	modified   time.Time
	open       func() (io.ReadCloser, error)
}

// Progress may be called while the job runs.
func (j *Job) Progress() runtime.Work {
	return runtime.Work{Label: "Importing", Done: j.doneBytes.Load(), Total: j.totalBytes.Load()}
}

// projectOf returns the project that hooks give a repository, which keeps it unless nothing is stored.
func (j *Job) projectOf(place repository.Repository) string {
	if j.DryRun {
		return j.Target.Project(place)
	}
	return j.Target.KeepProject(place)
}

// wanted lists, as patterns, the names of a format's files in a folder.
func wanted(format foreign.Format) []string {
	return map[foreign.Format][]string{
		foreign.Markdown:   {"*.md", "*.markdown", "*.mdc", ".cursorrules"},
		foreign.ClaudeCode: {"*.jsonl"},
		foreign.Codex:      {"*.jsonl", "*.jsonl.zst"},
		foreign.ChatGPT:    {"conversations*.json"},
	}[format]
}

// IsJob reports whether a [Job] imports a format. [Read] takes the others.
func IsJob(format foreign.Format) bool { return wanted(format) != nil }

// AddFolder adds the files of the job's format in a folder, and in those below it.
func (j *Job) AddFolder(dir string) error {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	return j.addAll(os.DirFS(dir), dir, absolute)
}

// AddFile adds a file that stays open while the job runs, or the conversations in ChatGPT's
// archive. The path is empty for a copy of a stream.
func (j *Job) AddFile(opened *os.File, name, path string) error {
	info, err := opened.Stat()
	if err == nil && path != "" {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return err
	}
	if j.Format == foreign.ChatGPT && foreign.Identify(fromStart(opened)) == foreign.Zip {
		archive, err := zip.NewReader(opened, info.Size())
		if err != nil {
			return fmt.Errorf("%s is truncated or damaged: %w", name, err)
		}
		return j.addAll(archive, name, "")
	}
	j.add(file{name, path, info.Size(), info.ModTime(), func() (io.ReadCloser, error) { return io.NopCloser(fromStart(opened)), nil }})
	return nil
}

func (j *Job) add(f file) {
	j.files = append(j.files, f)
	j.totalBytes.Add(uint64(f.sizeBytes))
}

// othersFolders hold files that are not the user's own.
var othersFolders = []string{".git", "node_modules", "vendor", ".venv", "venv", "__MACOSX"}

func (j *Job) addAll(folder fs.FS, name, absolute string) error {
	j.many = true
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && slices.Contains(othersFolders, entry.Name()):
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), "._") || !slices.ContainsFunc(wanted(j.Format), func(pattern string) bool {
			matched, _ := filepath.Match(pattern, strings.ToLower(entry.Name())) // The patterns are well formed.
			return matched
		}):
			return nil
		}
		info, err := fs.Stat(folder, path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			return nil // Such as a link to nothing.
		} else if err != nil {
			return err
		}
		f := file{filepath.Join(name, path), "", info.Size(), info.ModTime(), func() (io.ReadCloser, error) { return folder.Open(path) }}
		if absolute != "" {
			f.path = filepath.Join(absolute, path)
		}
		j.add(f)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	} else if len(j.files) == 0 {
		return fmt.Errorf("%s has no file named %s, as those of the format %s are", name, strings.Join(wanted(j.Format), " or "), j.Format)
	}
	return nil
}

// read gives a file's text to a function, and adds the bytes that it reads to a count.
func (f *file) read(doneBytes *atomic.Uint64, use func(text io.Reader) error) error {
	opened, err := f.open()
	if err != nil {
		return err
	}
	defer opened.Close()
	var data io.Reader = counting{opened, doneBytes}
	// Codex compresses its older sessions.
	if strings.HasSuffix(f.name, ".jsonl.zst") {
		unpacked, err := zstd.NewReader(data, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		data = unpacked
	}
	return use(usertext.NewReader(data))
}

// peek is read for a look that is no progress.
func (f *file) peek(use func(text io.Reader) error) error { return f.read(new(atomic.Uint64), use) }

type counting struct {
	io.Reader
	bytes *atomic.Uint64
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes.Add(uint64(n))
	return n, err
}
