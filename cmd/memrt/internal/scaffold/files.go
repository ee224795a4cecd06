package scaffold

import (
	"io/fs"
	"os"
	"strings"
	"testing/fstest"
)

// files holds contents by slash-separated relative path.
type files map[string][]byte

// readFiles returns the files of a tree that keep accepts.
func readFiles(tree fs.FS, keep func(path string) bool) (files, error) {
	found := files{}
	return found, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && keep(path) {
			found[path], err = fs.ReadFile(tree, path)
		}
		return err
	})
}

func everything(string) bool { return true }

// write creates the files under dir, and fails rather than replace one.
func (f files) write(dir string) error {
	tree := fstest.MapFS{}
	for name, content := range f {
		tree[name] = &fstest.MapFile{Data: content}
		if strings.HasSuffix(name, ".sh") {
			tree[name].Mode = 0o777
		}
	}
	return os.CopyFS(dir, tree)
}
