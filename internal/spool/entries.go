package spool

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"

	"github.com/memrt/memrt/internal/summed"
	"github.com/memrt/memrt/internal/unixpath"
)

// Entries yields what waits and then what was rejected, each oldest first.
func (s Spool) Entries() iter.Seq2[Entry, error] { return s.entries(waitingDir, rejectedDir) }

// Rejected yields what a store has refused, oldest first.
func (s Spool) Rejected() iter.Seq2[Entry, error] { return s.entries(rejectedDir) }

func (s Spool) entries(parts ...string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for _, part := range parts {
			names, err := s.ordered(part)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, name := range names {
				entry, err := read(unixpath.Join(s.dir, part, name))
				if !errors.Is(err, fs.ErrNotExist) && !yield(entry, err) {
					return
				}
			}
		}
	}
}

// ordered returns names oldest first, with no gap. A listing may miss a file made
// while it runs and yet show a later one, so a second fills in behind the first.
func (s Spool) ordered(part string) ([]string, error) {
	first, err := s.list(part)
	if len(first) == 0 {
		return nil, err
	}
	last := slices.Max(first)
	names, err := s.list(part)
	names = slices.DeleteFunc(names, func(name string) bool { return name > last })
	slices.Sort(names)
	return names, err
}

func read(path string) (Entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return Entry{}, err
	}
	defer file.Close()
	entry := Entry{Path: path}
	data, err := io.ReadAll(io.LimitReader(file, 2*maxEntryBytes))
	if err == nil {
		err = json.Unmarshal(data, &entry)
	}
	if entry.Format > format {
		return Entry{Path: path, Unreadable: true, Reason: fmt.Sprintf("it has format %d, and this memrt reads %d: upgrade", entry.Format, format)}, nil
	}
	if err != nil || entry.Format != format || !summed.Intact(data) {
		return Entry{Path: path, Unreadable: true, Reason: "its file is damaged"}, nil
	}
	return entry, nil
}

// Remove durably deletes the entries that match: those that wait, those that were
// rejected, and those that a killed hook left half written.
func (s Spool) Remove(match func(*Entry) bool) error {
	return s.removeDurably(match, partialDir, waitingDir, rejectedDir)
}

func (s Spool) removeDurably(match func(*Entry) bool, parts ...string) error {
	for _, part := range parts {
		if err := errors.Join(s.remove(match, part), syncRemovals(unixpath.Join(s.dir, part))); err != nil {
			return err
		}
	}
	return nil
}

func (s Spool) remove(match func(*Entry) bool, part string) error {
	for entry, err := range s.entries(part) {
		if err == nil && match(&entry) {
			err = removeFile(entry.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// syncRemovals is due even when nothing matched, since an earlier removal or move
// may have had no sync.
func syncRemovals(dir string) error {
	if err := syncDir(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Retry puts what was rejected back among what waits.
func (s Spool) Retry() error {
	names, err := s.list(rejectedDir)
	for _, name := range names {
		err = errors.Join(err, os.Rename(unixpath.Join(s.dir, rejectedDir, name), unixpath.Join(s.dir, waitingDir, name)))
	}
	return err
}

// Clear deletes what was rejected, and the faults. What waits stays.
func (s Spool) Clear() error {
	return errors.Join(s.removeDurably(func(*Entry) bool { return true }, rejectedDir), s.clearFaults())
}
