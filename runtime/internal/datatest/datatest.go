// Package datatest shows all that a data directory holds, so that a test can look for what
// was erased or should never have been stored. Most files are compressed or packed, and a
// search of their bytes would find nothing even if it were there.
//
// Only tests import it. It may import vfs, language and whatever decodes a kind of file.
package datatest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// File is one file, decoded.
type File struct {
	// Path starts within the directory.
	Path string
	Kind Kind
	// Plain has the path, the bytes as they are stored, and all that they stand for.
	Plain []byte
	// Damage is why it could not be decoded whole, as after a crash. Plain then has what could be saved.
	Damage error
}

// Read decodes every file in a directory. It fails on one of a kind that it does not know.
func Read(fsys vfs.FS, dir string) ([]File, error) {
	names, err := fsys.List(dir)
	if err != nil {
		return nil, err
	}
	return readAll(fsys, dir, "", names)
}

func readAll(fsys vfs.FS, dir, within string, names []string) (files []File, _ error) {
	for _, name := range names {
		found, err := read(fsys, dir, filepath.Join(within, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // A store that is open may remove it meanwhile.
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func read(fsys vfs.FS, dir, path string) ([]File, error) {
	whole := filepath.Join(dir, path)
	if info, err := os.Lstat(whole); err == nil && info.Mode()&fs.ModeSocket != 0 {
		return nil, nil
	}
	if names, err := fsys.List(whole); err == nil {
		return readAll(fsys, dir, path, names)
	}
	content, err := vfs.ReadFile(fsys, whole)
	if errors.Is(err, io.EOF) { // A store that is open has just cut it short.
		content, err = vfs.ReadFile(fsys, whole)
	}
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(formats, func(f format) bool { return f.path.MatchString(path) })
	if i < 0 {
		return nil, fmt.Errorf("%s is of no known kind, so it cannot be searched: add it to the formats of package datatest", whole)
	}
	plain, damage := formats[i].decode(path, content)
	return []File{{path, formats[i].kind, slices.Concat([]byte(path), content, plain), damage}}, nil
}

// Holds reports whether the file has a text: as it is, as JSON spells it, or for one word in a plugin's state, by its stem.
func (f *File) Holds(text string) bool {
	quoted, _ := json.Marshal(text) // It is a string.
	forms := [][]byte{[]byte(text), quoted[1 : len(quoted)-1]}
	if f.Kind == Image || f.Kind == Segment {
		forms = append(forms, []byte(language.Stem(language.English, strings.ToLower(text))))
	}
	return slices.ContainsFunc(forms, func(form []byte) bool { return bytes.Contains(f.Plain, form) })
}

// Find returns the files in a directory that hold any of some texts.
func Find(fsys vfs.FS, dir string, texts ...string) ([]File, error) {
	files, err := Read(fsys, dir)
	return slices.DeleteFunc(files, func(f File) bool { return !slices.ContainsFunc(texts, f.Holds) }), err
}

// Paths returns those of some files, or nil.
func Paths(files []File) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}
