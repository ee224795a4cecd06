package spool

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/runtime/capture"
)

const (
	faultsDir = "faults"
	// maxFaults bounds the faults that keep their detail.
	maxFaults      = 32
	maxDetailBytes = 48
	faultLife      = 7 * 24 * time.Hour
	faultPrefix    = "v1"
)

// faultFile is a fault, and the file that counts it.
type faultFile struct {
	capture.Fault
	path string
}

// Report counts a fault. It must work on a full disk, so a fault is an empty file
// whose name says it all. A detail that is not a few plain words is left out.
func (s Spool) Report(kind, detail string) error {
	if len(detail) > maxDetailBytes || strings.Trim(strings.ToLower(detail), "abcdefghijklmnopqrstuvwxyz_ -") != "" {
		detail = ""
	}
	dir := unixpath.Join(s.dir, faultsDir)
	err := count(dir, kind, detail)
	if err != nil {
		dir = s.spareDir()
		if makeDir(dir) == nil && isOwn(dir) {
			return count(dir, kind, detail)
		}
	}
	return err
}

// spareDir takes the faults of a spool that cannot be written at all.
func (s Spool) spareDir() string {
	dir, _ := unixpath.Abs(s.dir)
	sum := sha256.Sum256([]byte(dir))
	return unixpath.Join(os.TempDir(), fmt.Sprintf("memrt-faults-%d-%x", os.Getuid(), sum[:8]))
}

func isOwn(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

func count(dir, kind, detail string) error {
	if err := makeDir(dir); err != nil {
		return err
	}
	// The rename fails if another hook counted first, which takes a new look.
	for range 50 {
		faults, err := readFaults(dir)
		if err != nil {
			return err
		}
		same := func(f faultFile) bool { return f.Kind == kind && f.Detail == detail }
		if len(faults) >= maxFaults && !slices.ContainsFunc(faults, same) {
			detail = ""
		}
		path := func(n int) string {
			return unixpath.Join(dir, fmt.Sprintf("%s,%s,%s,%d", faultPrefix, kind, detail, n))
		}
		if i := slices.IndexFunc(faults, same); i < 0 {
			err = createEmpty(path(1))
		} else if err = os.Chtimes(faults[i].path, time.Time{}, time.Now()); err == nil {
			err = os.Rename(faults[i].path, path(faults[i].Count+1))
		}
		if !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func createEmpty(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// readFaults deletes those that have not come again for a week.
func readFaults(dir string) ([]faultFile, error) {
	names, err := readNames(dir)
	var faults []faultFile
	for _, name := range names {
		parts, path := strings.Split(name, ","), unixpath.Join(dir, name)
		if len(parts) != 4 || parts[0] != faultPrefix {
			continue
		}
		fault := faultFile{capture.Fault{Kind: parts[1], Detail: parts[2], Last: time.Now().UTC()}, path}
		fault.Count, _ = strconv.Atoi(parts[3])
		if info, err := os.Stat(path); err == nil {
			fault.Last = info.ModTime().UTC()
		}
		if time.Since(fault.Last) < faultLife || removeFile(path) != nil {
			faults = append(faults, fault)
		}
	}
	return faults, err
}

// faults returns those of the last week, newest first. With an error, it still
// returns those that it could read.
func (s Spool) faults() ([]faultFile, error) {
	faults, err := readFaults(unixpath.Join(s.dir, faultsDir))
	if dir := s.spareDir(); isOwn(dir) {
		spare, spareErr := readFaults(dir)
		faults, err = append(faults, spare...), errors.Join(err, spareErr)
	}
	slices.SortFunc(faults, func(a, b faultFile) int { return b.Last.Compare(a.Last) })
	return faults, err
}

func (s Spool) clearFaults() error {
	faults, err := s.faults()
	for _, fault := range faults {
		err = errors.Join(err, removeFile(fault.path))
	}
	return err
}
