package hosts

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/memrt/memrt/cmd/memrt/internal/atomicfile"
)

const maxSettingsBytes = 64 << 20

var byteOrderMark = []byte("\ufeff")

// file is a settings file as it was read. One that does not exist is empty.
type file struct {
	// target is where the text is, past any symbolic links.
	target          string
	linked, missing bool
	mode            fs.FileMode
	// mark is the byte order mark that came before the text, if any.
	mark, text []byte
}

func readSettings(path string) (file, error) {
	link, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file{target: path, missing: true, mode: 0o600}, nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{}, fmt.Errorf("%s is a link to nothing: mend or remove it", path)
	case err != nil:
		return file{}, err
	case !info.Mode().IsRegular():
		return file{}, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxSettingsBytes:
		return file{}, fmt.Errorf("%s is past the limit of %d MiB", path, maxSettingsBytes>>20)
	}
	f := file{linked: link.Mode()&fs.ModeSymlink != 0, mode: info.Mode().Perm()}
	if f.target, err = filepath.EvalSymlinks(path); err != nil {
		return file{}, err
	}
	if f.text, err = os.ReadFile(f.target); err != nil {
		return file{}, err
	}
	if bytes.IndexByte(f.text, 0) >= 0 {
		return file{}, fmt.Errorf("%s is not UTF-8 text (it may be UTF-16), so its host cannot read it either: save it as UTF-8", path)
	}
	if text, marked := bytes.CutPrefix(f.text, byteOrderMark); marked {
		f.mark, f.text = byteOrderMark, text
	}
	return f, nil
}

// lineBreak returns the one that a text uses.
func lineBreak(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// Change is an edit of one settings file.
type Change struct {
	Path   string
	before file
	after  []byte
}

// Diff returns the lines that go and come, after "-" and "+". It has no lines of
// context, because settings hold other programs' keys.
func (c Change) Diff() []string {
	var lines []string
	header := 3
	for line := range strings.Lines(string(diff.Diff("old", c.before.text, "new", c.after))) {
		header--
		if header < 0 && (line[0] == '+' || line[0] == '-') {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

// Apply replaces each file in one step, after it has checked them all.
func Apply(changes []Change) error {
	for _, c := range changes {
		if err := c.check(); err != nil {
			return fmt.Errorf("%w. Nothing was changed", err)
		}
	}
	for _, c := range changes {
		if err := c.write(); err != nil {
			return err
		}
	}
	return nil
}

func (c Change) check() error {
	switch now, err := readSettings(c.Path); {
	case err != nil:
		return err
	case !bytes.Equal(now.text, c.before.text):
		return fmt.Errorf("%s was changed by another program meanwhile: run this again", c.Path)
	case now.mode&0o200 == 0:
		return fmt.Errorf("%s is read-only: make it writable, or make the change that --dry-run shows by hand", c.Path)
	}
	return nil
}

// write removes a file that memrt made, once it holds nothing.
func (c Change) write() error {
	note := creationNote(c.Path)
	if c.before.missing {
		_ = replace(note, nil, 0o600) // Without it, an undo leaves an empty file.
	} else if slices.Contains([]string{"", emptyDocument, emptyFlatHooks}, string(c.after)) && os.Remove(note) == nil && !c.before.linked {
		return os.Remove(c.before.target)
	}
	return replace(c.before.target, append(bytes.Clone(c.before.mark), c.after...), c.before.mode)
}

// creationNote is the path of an empty file that says that memrt made a settings file.
func creationNote(path string) string {
	state := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "state"))
	return filepath.Join(state, "memrt", "created", fmt.Sprintf("%.10x", sha256.Sum256([]byte(path))))
}

func replace(path string, text []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, mode, func(file io.Writer) error {
		_, err := file.Write(text)
		return err
	})
}
