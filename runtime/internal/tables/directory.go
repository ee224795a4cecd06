package tables

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// The store's own files, beside pebble's.
const (
	// formatFile is written last when a store is made, and removed first when it is
	// emptied. Without it, whatever else the directory holds is to be removed.
	formatFile = "FORMAT"
	format     = "memrt tables 1\n"
	// scrubFile exists from before anything is dropped, or from the first write after a crash, until a scrub.
	scrubFile = "SCRUB"
	// sealFile is written at a close. Pebble takes a damaged manifest for one that a
	// crash cut short, and would go back to an earlier state without a word.
	sealFile = "SEAL"
)

type directory struct {
	fs   vfs.FS
	path string
}

func (d directory) file(name string) string { return filepath.Join(d.path, name) }

func (d directory) list() ([]string, error) {
	names, err := d.fs.List(d.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func (d directory) checkFormat() error {
	found, err := vfs.ReadFile(d.fs, d.file(formatFile))
	if err == nil && string(found) != format {
		return fmt.Errorf("its format is %.40q, and this memrt reads %q", found, format)
	}
	return err
}

// needsScrub reports whether the files may hold something that was dropped or lost.
func (d directory) needsScrub(beingWritten bool) (bool, error) {
	names, err := d.fs.List(d.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err == nil && len(names) == 0:
		// The process that emptied it may have ended before it synced.
		return false, d.fs.SyncDir(d.path)
	case err != nil, slices.Contains(names, scrubFile), !slices.Contains(names, formatFile):
		return true, err
	case beingWritten:
		return false, nil
	}
	closed, err := d.wasClosed()
	return !closed, err
}

// finishScrub removes the earlier manifest that pebble keeps, and then the scrub file.
func (d directory) finishScrub() error {
	names, err := d.list()
	if err != nil {
		return err
	}
	current := currentManifest(names)
	old := slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "MANIFEST-") || name == current })
	if err := d.remove(old...); err != nil {
		return err
	}
	return d.remove(scrubFile)
}

// currentManifest returns the manifest that pebble's newest marker names.
func currentManifest(names []string) (current string) {
	for _, name := range names {
		if marker, ok := strings.CutPrefix(name, "marker.manifest."); ok {
			_, current, _ = strings.Cut(marker, ".")
		}
	}
	return current
}

// seal returns a hash of the current manifest's name, one of its content, and one of those two.
func (d directory) seal() ([]byte, error) {
	names, err := d.list()
	if err != nil {
		return nil, err
	}
	current := currentManifest(names)
	if current == "" {
		return nil, errors.New("the marker of its manifest is missing")
	}
	manifest, err := vfs.ReadFile(d.fs, d.file(current))
	name, content := sha256.Sum256([]byte(current)), sha256.Sum256(manifest)
	both := sha256.Sum256(append(name[:], content[:]...))
	return slices.Concat(name[:], content[:], both[:]), err
}

func (d directory) writeSeal() error {
	seal, err := d.seal()
	if err != nil {
		return err
	}
	return vfs.ReplaceCache(d.fs, d.file(sealFile), seal)
}

// checkSeal passes over a seal that is missing, torn or of another manifest: a crash leaves those.
func (d directory) checkSeal() error {
	const hash = sha256.Size
	found, err := vfs.ReadFile(d.fs, d.file(sealFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(found) != 3*hash || sha256.Sum256(found[:2*hash]) != [hash]byte(found[2*hash:]) {
		return nil
	}
	want, err := d.seal()
	if err == nil && bytes.HasPrefix(found, want[:hash]) && !bytes.Equal(found, want) {
		return errors.New("its manifest has changed since it was closed")
	}
	return err
}

// wasClosed reports whether the last process to write closed the store. If not, a file that it
// never listed, or a manifest's torn end, may hold rows that nothing will ever drop.
func (d directory) wasClosed() (bool, error) {
	found, err := vfs.ReadFile(d.fs, d.file(sealFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	want, err := d.seal()
	return bytes.Equal(found, want), err
}

// noteCrash makes a scrub due if the store was not closed, since the next close will hide that.
func (d directory) noteCrash() error {
	if closed, err := d.wasClosed(); closed || err != nil {
		return err
	}
	return vfs.Replace(d.fs, d.file(scrubFile), nil)
}

// finishCreate makes a new store's files durable, and then names their format.
func (d directory) finishCreate() error {
	names, err := d.list()
	if err != nil {
		return err
	}
	for _, name := range names {
		file, err := d.fs.Edit(d.file(name))
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	if err := d.fs.SyncDir(d.path); err != nil {
		return err
	}
	return vfs.Replace(d.fs, d.file(formatFile), []byte(format))
}

// remove durably removes files.
func (d directory) remove(names ...string) error {
	for _, name := range names {
		if err := remove(d.fs, d.file(name)); err != nil {
			return err
		}
	}
	return d.fs.SyncDir(d.path)
}

// empty durably removes every file.
func (d directory) empty() error {
	names, err := d.list()
	if err != nil || len(names) == 0 {
		return err
	}
	if err := d.remove(formatFile); err != nil {
		return err
	}
	return d.remove(names...)
}

func remove(fsys vfs.FS, path string) error {
	if err := fsys.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
