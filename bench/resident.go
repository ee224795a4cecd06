package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/memrt/memrt/bench/internal/measure"
)

// resident is the memory that a process holds, in bytes. Linux's RSS counts a
// page of a file in RAM once for each mapping that has touched it, which may be
// never or several times, so those files are counted by their own size instead.
type resident struct {
	Anonymous, Mapped, PageTables, InRAMFiles float64
}

func (r resident) total() float64 { return r.Anonymous + r.Mapped + r.PageTables + r.InRAMFiles }

func (r resident) String() string {
	return fmt.Sprintf("%s of projections, %s of heap, compiled plugins and views, %s of the program and %s of page tables",
		measure.Bytes(r.InRAMFiles), measure.Bytes(r.Anonymous), measure.Bytes(r.Mapped), measure.Bytes(r.PageTables))
}

func residentIn(pid int) (r resident, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return r, fmt.Errorf("it takes Linux: %w", err)
	}
	for name, bytes := range map[string]*float64{"RssAnon:": &r.Anonymous, "RssFile:": &r.Mapped, "VmPTE:": &r.PageTables} {
		_, rest, _ := strings.Cut(string(status), name)
		if _, err := fmt.Sscan(rest, bytes); err != nil {
			return r, fmt.Errorf("read %s of process %d: %w", name, pid, err)
		}
		*bytes *= 1 << 10
	}
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, path := range descriptors {
		// Either call fails for a descriptor that has been closed since.
		var stat syscall.Stat_t
		if target, _ := os.Readlink(path); strings.HasPrefix(target, "/memfd:") && syscall.Stat(path, &stat) == nil {
			r.InRAMFiles += 512 * float64(stat.Blocks)
		}
	}
	return r, err
}

// watchResident samples a process until the returned function is called.
func watchResident(pid int) (stop func() (peak, last resident, err error)) {
	var peak, last resident
	var err error
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for more := true; more && err == nil; {
			select {
			case <-stopped:
				more = false
			case <-time.After(100 * time.Millisecond):
			}
			last, err = residentIn(pid)
			if last.total() > peak.total() {
				peak = last
			}
		}
	}()
	return func() (resident, resident, error) {
		close(stopped)
		<-done
		return peak, last, err
	}
}
