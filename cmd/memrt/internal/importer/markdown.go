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
	"github.com/memrt/memrt/internal/unixpath"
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
			for _, warning := range imported.Warnings {
				total.passOver(errors.New(warning))
			}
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
		if hostsUseOf(f.path) == hostsOwn && j.Project == "" && (j.many || !j.Global) {
			total.passOver(fmt.Errorf("%s is left out, since its agent does not read it in every project: give its folder with --project", f.name))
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
		document := runtime.Document{Text: text, Modified: f.modified.UTC()}
		project, err := j.placeMarkdown(ctx, memory, f.path, &document)
		if err != nil {
			return total, err
		}
		batches[project] = append(batches[project], document)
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
	text := string(data)
	if !markdown.IsExport(text) {
		return text, nil
	} else if markdown.MixesProjects(text) && j.Project == "" && !j.Global {
		return "", errors.New("it has the memories of several projects: export one with --project, or put them all in one place with --project or --global")
	}
	_, err = markdown.ReadExport(text)
	return text, err
}

// placeMarkdown returns a file's project, and names its document alike for every worktree's copy.
// In its own repository's project the name is its path from the root, which every clone has too.
func (j *Job) placeMarkdown(ctx context.Context, memory owner.Memory, path string, document *runtime.Document) (project string, err error) {
	var holder repository.Repository
	if path != "" {
		holder, document.Path = repository.Holding(filepath.Dir(path)), unixpath.Resolve(path)
	}
	switch {
	case j.Project != "" || j.Global:
		project = j.Project
	case hostsUseOf(path) == hostsGlobal:
	case holder.InGit && !markdown.IsExport(document.Text):
		project = j.projectOf(holder)
	default:
		// An export goes to the project of whoever imports it, wherever they have saved it.
		project, err = projects.ForNote(ctx, j.Target, memory)
		if project == "" && holder.InGit {
			project = j.projectOf(holder)
		}
	}
	fromRoot, inRepository := strings.CutPrefix(document.Path, unixpath.Resolve(holder.Root)+"/")
	inRepository = inRepository && holder.InGit
	if inRepository {
		document.Path = filepath.Join(holder.Home, fromRoot)
	}
	document.Name = document.Path
	if inRepository && hook.NamedProject() == "" && project == j.Target.Project(holder) {
		document.Name = fromRoot
	}
	return project, err
}

// hostsUse is what a file is to the agent whose folder has it.
type hostsUse int

const (
	notHosts hostsUse = iota
	// hostsGlobal is read in every project.
	hostsGlobal
	// hostsOwn is any other, such as one project's memory or a plan.
	hostsOwn
)

func hostsUseOf(path string) hostsUse {
	if path == "" {
		return notHosts
	}
	home, _ := os.UserHomeDir() // With none, no file is a host's.
	claude := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	dir := unixpath.Resolve(filepath.Dir(path))
	within := func(dir, folder string) bool { return strings.HasPrefix(dir+"/", unixpath.Resolve(folder)+"/") }
	if within(dir, filepath.Join(claude, "rules")) {
		return hostsGlobal
	}
	for _, host := range []struct {
		folder string
		global []string
	}{
		{claude, []string{"CLAUDE.md"}},
		{cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), []string{"AGENTS.md", "AGENTS.override.md"}},
		{filepath.Join(home, ".gemini"), []string{"GEMINI.md"}},
	} {
		folder := unixpath.Resolve(host.folder)
		if dir == folder && slices.Contains(host.global, filepath.Base(path)) {
			return hostsGlobal
		} else if !within(dir, folder) && !strings.HasPrefix(path, filepath.Clean(host.folder)+"/") {
			continue
		}
		// A host may keep a project's worktree in its folder.
		if holder := repository.Holding(dir); !holder.InGit || within(folder, holder.Root) {
			return hostsOwn
		}
	}
	return notHosts
}
