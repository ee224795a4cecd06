// Package intent keeps track of the erasures that are begun and not finished,
// in a file for each, which outlasts a crash.
//
// It may import the log, vfs, internal/summed and runtime/event.
package intent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/memrt/memrt/internal/summed"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	format    = 1
	firstName = "erasing"
)

var fileName = regexp.MustCompile(`^` + firstName + `(\.\d+)?$`)

// Intent is an erasure under way. The receipts of a large one fit no single
// batch, and a restart must know whose files to clear without reading every tenant's.
type Intent struct {
	Format   int           `json:"format"`
	Log      string        `json:"log"`
	Tenant   string        `json:"tenant"`
	Receipts []event.Event `json:"receipts"`
	// Basis is the tenant's head when the erasure was planned.
	Basis uint64 `json:"basis"`

	path string
}

// Journal is the intents of a data directory.
type Journal struct {
	Files vfs.FS
	Dir   string
}

// Add stores an intent durably, under the first name that is free. Calls must not overlap.
func (j Journal) Add(i *Intent) error {
	names, err := j.Files.List(j.Dir)
	if err != nil {
		return err
	}
	name := firstName
	for n := 2; slices.Contains(names, name); n++ {
		name = fmt.Sprint(firstName, ".", n)
	}
	i.Format, i.path = format, filepath.Join(j.Dir, name)
	data, err := json.Marshal(i)
	if err != nil {
		return err
	}
	return vfs.Replace(j.Files, i.path, summed.Object(data))
}

// Remove ends an intent that was added or listed.
func (j Journal) Remove(i *Intent) error { return j.Files.Remove(i.path) }

// List returns the intents. A damaged one is an error, as nothing says whose it is.
func (j Journal) List() (intents []*Intent, _ error) {
	names, err := j.Files.List(j.Dir)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !fileName.MatchString(name) {
			continue
		}
		i := &Intent{path: filepath.Join(j.Dir, name)}
		data, err := vfs.ReadFile(j.Files, i.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // It has just been finished.
		} else if err != nil {
			return nil, err
		}
		if !summed.Intact(data) || json.Unmarshal(data, i) != nil || i.Format != format {
			return nil, fmt.Errorf("%s is %w, or from a later memrt: upgrade, or else remove it and repeat the last forget", i.path, log.ErrDamaged)
		}
		intents = append(intents, i)
	}
	return intents, nil
}
