// Package room shares a disk between what must be stored and caches, which can
// be made again. A cache is written only while there is room to spare, and is
// given up when anything else needs its room.
//
// It may import vfs.
package room

import (
	"errors"
	"log/slog"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	// ReserveBytes is what caches leave free: enough for an erasure to copy the
	// largest segment, and for the appends meanwhile.
	ReserveBytes = 64 << 20
	// floorBytes is the free space below which caches are given up unasked.
	floorBytes = 8 << 20
)

// ErrShort means that a cache was not written, because the disk has no room to spare.
var ErrShort = errors.New("the disk has no room to spare for a cache")

// Spares reports whether the disk of a directory can spare some bytes for a
// cache. One that does not tell its free space is taken to have them.
func Spares(files vfs.FS, dir string, sizeBytes int64) bool {
	return !vfs.Lacks(files, dir, ReserveBytes+sizeBytes)
}

// Disk is the disk of a data directory.
type Disk struct {
	Files vfs.FS
	Dir   string
	// Caches each remove one cache, in the order in which they are given up.
	// They are called in the middle of writes, and so must take no lock that a writer of data holds.
	Caches []func() error
	Logger *slog.Logger
}

// Relieve gives caches up if the disk is all but full, for the sake of writers
// that cannot ask, such as hooks.
func (d *Disk) Relieve() {
	for _, remove := range d.Caches {
		if vfs.Lacks(d.Files, d.Dir, floorBytes) {
			d.giveUp(remove)
		}
	}
}

// insist repeats a write that finds the disk full, for as long as there is a cache to give up.
func (d *Disk) insist(write func() error) error {
	err := write()
	for _, remove := range d.Caches {
		if !vfs.IsFull(err) {
			break
		}
		d.giveUp(remove)
		err = write()
	}
	return err
}

func (d *Disk) giveUp(remove func() error) {
	if err := remove(); err != nil {
		d.Logger.Warn("could not remove a cache to make room on the disk", "error", err)
	}
}

// ifSpared makes a write only if it leaves the reserve free.
func (d *Disk) ifSpared(sizeBytes int, write func() error) error {
	if !Spares(d.Files, d.Dir, int64(sizeBytes)) {
		return ErrShort
	}
	return write()
}
