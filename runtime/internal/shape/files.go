package shape

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

const maxPathBytes = 400

// relative names a file from the root if it lies in it. It returns "" for what cannot be a path.
func relative(file, root string) string {
	if file == "" || len(file) > maxPathBytes || strings.ContainsFunc(file, unicode.IsControl) {
		return ""
	}
	file = path.Clean(file)
	if root != "" {
		file = strings.TrimPrefix(file, strings.TrimSuffix(path.Clean(root), "/")+"/")
	}
	return file
}

// mentionedFiles returns the words of a text that look like a file's name.
func mentionedFiles(text, root string) []string {
	files := []string{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`()[]<>,;=|@", r) }) {
		if strings.Contains(word, "://") || strings.ContainsAny(word, "*$") {
			continue
		}
		word, _, _ = strings.Cut(strings.TrimRight(word, ".?!"), ":")
		if extension := path.Ext(word); len(extension) < 2 || !strings.Contains(extensions, " "+extension[1:]+" ") {
			continue
		}
		if file := relative(word, root); file != "" && len(files) < maxFiles && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

const extensions = " c cc cfg conf cpp cs css csv dart env ex exs go gradle h hpp html ini java js json jsx kt lock lua md mjs mod php proto py rb rs " +
	"scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml zig "

// patchedFiles returns the files that a patch's headers name.
func patchedFiles(patch, root string) []string {
	files := []string{}
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Update File: ", "*** Add File: ", "*** Delete File: ", "+++ b/"} {
			if name, ok := strings.CutPrefix(line, header); ok && len(files) < maxFiles {
				if file := relative(strings.TrimSpace(name), root); file != "" && !slices.Contains(files, file) {
					files = append(files, file)
				}
			}
		}
	}
	return files
}

// Domain returns the part of a project that a file is in: its first two directories.
func Domain(file string) string {
	parts := strings.Split(file, "/")
	if len(parts) == 1 || parts[0] == "" || parts[0] == ".." {
		return "files"
	}
	return strings.Join(parts[:min(2, len(parts)-1)], "/")
}
