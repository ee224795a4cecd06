package importer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/projects"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/markdown"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// maxDocumentBytes bounds a Markdown file, which is sent whole.
const maxDocumentBytes = event.MaxBytes

func (j *Job) importMarkdown(ctx context.Context, memory owner.Memory, rules hook.Rules) (total Total, _ error) {
	batches, sizeBytes := map[string][]runtime.Document{}, 0
	flush := func() error {
		for _, project := range slices.Sorted(maps.Keys(batches)) {
			imported, err := memory.ImportMarkdown(ctx, runtime.ImportMarkdownRequest{Tenant: j.Tenant, Project: project, Documents: batches[project], DryRun: j.DryRun})
			if err != nil {
				return err
			}
			total.add(runtime.Appended{Appended: imported.Added, Duplicates: imported.Duplicates, LastOffset: imported.LastOffset})
			total.Removed += imported.Removed
			total.addProject(project)
		}
		batches, sizeBytes = map[string][]runtime.Document{}, 0
		return nil
	}
	for _, f := range j.files {
		if pattern := excluding(rules, f.path); pattern != "" {
			total.Excluded++
			total.passOver(fmt.Errorf("%s is left out, since capture excludes %s", f.name, pattern))
			continue
		}
		text, err := j.readMarkdown(&f)
		if err != nil && !j.many {
			return total, fmt.Errorf("%s: %w", f.name, err)
		} else if err != nil {
			total.Unreadable++
			total.passOver(fmt.Errorf("%s: %w", f.name, err))
			continue
		}
		project, name, err := j.placeMarkdown(ctx, memory, f.path, markdown.IsExport(text))
		if err != nil {
			return total, err
		}
		batches[project] = append(batches[project], runtime.Document{Name: name, Text: text, Modified: f.modified.UTC()})
		sizeBytes += len(text)
		if sizeBytes >= batchBytes {
			if err := flush(); err != nil {
				return total, err
			}
		}
	}
	err := flush()
	return total, err
}

func excluding(rules hook.Rules, path string) string {
	if path == "" {
		return ""
	}
	return cmp.Or(rules.Covering(path), rules.Excluding(repository.Holding(filepath.Dir(path))))
}

func (j *Job) readMarkdown(f *file) (string, error) {
	var data []byte
	err := f.read(&j.doneBytes, func(text io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(text, maxDocumentBytes+1))
		return err
	})
	if err != nil {
		return "", err
	}
	firstLine, _, _ := bytes.Cut(data, []byte("\n"))
	switch err := checkFormat(bytes.NewReader(data), foreign.Markdown); {
	case err != nil:
		return "", fmt.Errorf("this is not Markdown: %w", err)
	case bytes.ContainsAny(firstLine, "{[") && json.Valid(data), bytes.HasPrefix(firstLine, []byte("{")) && json.Valid(firstLine):
		return "", errors.New("this is not Markdown: it looks like JSON")
	case bytes.IndexByte(data, 0) >= 0:
		return "", errors.New("this is not Markdown: it has a NUL byte, as a binary file has, or UTF-16 with no byte-order mark")
	case len(data) > maxDocumentBytes:
		return "", fmt.Errorf("it is larger than the limit of %d MiB: split it", maxDocumentBytes>>20)
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) {
			return "", &event.LineError{Line: i + 1, Err: errors.New("the text is not valid UTF-8: save the file as UTF-8")}
		}
	}
	if markdown.IsExport(string(data)) {
		_, err = markdown.ReadExport(string(data))
	}
	return string(data), err
}

// placeMarkdown returns a file's project, and its name there. In its own repository's project that
// is its path from the root, so that every worktree's copy replaces the same sections.
func (j *Job) placeMarkdown(ctx context.Context, memory owner.Memory, path string, isExport bool) (project, name string, err error) {
	var holder repository.Repository
	if path != "" {
		holder, name = repository.Holding(filepath.Dir(path)), repository.Resolve(path)
	}
	switch {
	case j.Project != "" || j.Global:
		project = j.Project
	case isPersonal(path):
	case holder.InGit && !isExport:
		project = j.projectOf(holder)
	default:
		// An export goes to the project of whoever imports it, wherever they have saved it.
		project, err = projects.ForNote(ctx, j.Target, memory)
		if project == "" && holder.InGit {
			project = j.projectOf(holder)
		}
	}
	if holder.InGit && hook.NamedProject() == "" && project == j.Target.Project(holder) {
		name = strings.TrimPrefix(name, repository.Resolve(holder.Root)+"/")
	}
	return project, name, err
}

// isPersonal reports whether a file is one that an agent reads in every project.
func isPersonal(path string) bool {
	home, _ := os.UserHomeDir() // With none, no file is.
	claude := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	dir := repository.Resolve(filepath.Dir(path))
	for _, own := range []string{claude, cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), filepath.Join(home, ".gemini")} {
		if path != "" && dir == repository.Resolve(own) {
			return true
		}
	}
	return strings.HasPrefix(dir+"/", repository.Resolve(filepath.Join(claude, "rules"))+"/")
}
