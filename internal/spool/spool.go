// Package spool keeps observations in a data directory until a store admits
// them, so that a hook never waits for one. Any number of processes may add to a
// spool at once. docs/internals/storage.md describes the files.
//
// A hook links it, so it imports only packages capture and summed and the standard
// library, and never package net.
package spool

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/summed"
	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/runtime/capture"
)

const (
	format = 1

	maxEntries    = 20_000
	maxBytes      = 256 << 20
	maxEntryBytes = 4 << 20
	maxRejected   = 1000

	waitingDir, rejectedDir, partialDir = "waiting", "rejected", "partial"
)

// ErrFull means that the spool is at its limit.
var ErrFull = errors.New("the spool is full")

// Spool is a directory of observations, which is made when it is first needed.
type Spool struct {
	dir string
	// tag, unless empty, hides the entries whose names have another.
	tag string
}

// In returns the spool that a data directory's own store admits.
func In(dataDir string) Spool { return Spool{dir: unixpath.Join(dataDir, "spool")} }

// For returns the spool in a data directory that is bound for a daemon elsewhere.
// Each token has its own, because the token decides the tenant.
func For(dataDir, server, token string) Spool {
	server = strings.TrimRight(strings.TrimPrefix(server, "http://"), "/")
	place, sum := sha256.Sum256([]byte(server)), sha256.Sum256([]byte(server+"\x00"+strings.TrimSpace(token)))
	return Spool{dir: unixpath.Join(dataDir, "outbox", fmt.Sprintf("%x-%x", place[:8], sum[:8]))}
}

// Dir returns the spool's directory.
func (s Spool) Dir() string { return s.dir }

// Entry is one observation in a spool.
type Entry struct {
	Format int `json:"format"`
	// Tenant is empty for the default one, or the token's.
	Tenant      string              `json:"tenant,omitempty"`
	Observation capture.Observation `json:"observation"`
	// Reason is why it was rejected, and is empty while it waits.
	Reason string `json:"reason,omitempty"`

	// Path is the entry's file.
	Path string `json:"-"`
	// Unreadable means that only Path and Reason are known.
	Unreadable bool `json:"-"`
}

// Add sanitises an observation, and returns once it is durable.
func (s Spool) Add(tenant string, observation *capture.Observation) error {
	observation.Sanitise()
	data, err := encode(Entry{Tenant: tenant, Observation: *observation})
	if err != nil {
		return err
	}
	names, err := s.list(waitingDir)
	if err != nil {
		return err
	}
	sizeBytes := len(data)
	for _, name := range names {
		sizeBytes += sizeOf(name)
	}
	if len(names) >= maxEntries || sizeBytes > maxBytes || len(data) > maxEntryBytes {
		return ErrFull
	}
	// Names sort by time, and give the tenant's tag and the size without a system call for each.
	return s.write(waitingDir, fmt.Sprintf("%016x-%08x-%s-%d.json", time.Now().UnixNano(), rand.Uint32(), tagOf(tenant), len(data)), data)
}

func sizeOf(name string) int {
	size, _ := strconv.Atoi(strings.TrimSuffix(name[strings.LastIndexByte(name, '-')+1:], ".json"))
	return size
}

func encode(entry Entry) ([]byte, error) {
	entry.Format = format
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(entry); err != nil {
		return nil, err
	}
	return summed.Object(data.Bytes()), nil
}

// write makes a file appear whole or not at all.
func (s Spool) write(part, name string, data []byte) error {
	dir, partial := unixpath.Join(s.dir, part), unixpath.Join(s.dir, partialDir, name)
	// The faults' directory is made while there is still room for it.
	if err := errors.Join(makeDir(dir), makeDir(unixpath.Dir(partial)), makeDir(unixpath.Join(s.dir, faultsDir))); err != nil {
		return err
	}
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(partial, unixpath.Join(dir, name))
	}
	if err != nil {
		_ = os.Remove(partial) // A drain sweeps up what this leaves.
		return err
	}
	return syncDir(dir)
}

// makeDir makes a private directory and its parents, durably.
func makeDir(dir string) error {
	err := os.Mkdir(dir, 0o700)
	if parent := unixpath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = makeDir(parent); err == nil {
			err = os.Mkdir(dir, 0o700)
		}
	}
	if err == nil {
		return syncDir(unixpath.Dir(dir))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// list returns the entries' names in one part of the spool, in no order.
func (s Spool) list(part string) ([]string, error) {
	names, err := readNames(unixpath.Join(s.dir, part))
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".json") || s.hides(name) }), err
}

func readNames(path string) ([]string, error) {
	dir, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// Waiting counts the observations that wait.
func (s Spool) Waiting() (int, error) {
	names, err := s.list(waitingDir)
	return len(names), err
}

// Touched returns when an observation last came or went, or zero if none has.
func (s Spool) Touched() time.Time {
	if info, err := os.Stat(unixpath.Join(s.dir, waitingDir)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// Check says why an observation could not be added now, and adds none.
func (s Spool) Check() error {
	if waiting, err := s.Waiting(); err != nil || waiting >= maxEntries {
		return cmp.Or(err, ErrFull)
	}
	name := fmt.Sprintf("check-%08x", rand.Uint32())
	if err := s.write(partialDir, name, []byte("\n")); err != nil {
		return fmt.Errorf("the spool cannot be written: %w", err)
	}
	return removeFile(unixpath.Join(s.dir, partialDir, name))
}
