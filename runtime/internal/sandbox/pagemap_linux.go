package sandbox

import (
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// pagemap tells which pages of a private mapping are the process's own copies.
type pagemap struct{ file *os.File }

// openPagemap returns nil unless a trial shows that this kernel counts page
// faults and reports private pages. Some container runtimes do neither.
var openPagemap = sync.OnceValue(func() *pagemap {
	file, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return nil
	}
	p := &pagemap{file: file}
	if !p.works() {
		_ = file.Close()
		return nil
	}
	return p
})

func (p *pagemap) works() bool {
	pageBytes := os.Getpagesize()
	trial, err := mapAnonymous(3 * pageBytes)
	if err != nil {
		return false
	}
	defer unmap(trial)
	var m mappedMemory
	m.beginCall()
	trial[pageBytes] = 1
	m.endCall()
	private, err := p.appendPrivate(nil, trial)
	return err == nil && m.faulted && slices.Equal(private, []span{{pageBytes, 2 * pageBytes}})
}

func (p *pagemap) appendPrivate(private []span, mapping []byte) ([]span, error) {
	const (
		entryBytes = 8
		present    = 1 << 63
		swapped    = 1 << 62
		ofFile     = 1 << 61
	)
	pageBytes := os.Getpagesize()
	base := int(uintptr(addressOf(mapping)))
	var buffer [4096 * entryBytes]byte
	for offset := 0; offset < len(mapping); {
		entries := buffer[:min(len(buffer), (len(mapping)-offset)/pageBytes*entryBytes)]
		if _, err := p.file.ReadAt(entries, int64((base+offset)/pageBytes*entryBytes)); err != nil {
			return nil, err
		}
		for ; len(entries) > 0; entries, offset = entries[entryBytes:], offset+pageBytes {
			if entry := le.Uint64(entries); entry&(present|swapped) == 0 || entry&ofFile != 0 {
				continue
			}
			if last := len(private) - 1; last >= 0 && private[last].end == offset {
				private[last].end += pageBytes
			} else {
				private = append(private, span{offset, offset + pageBytes})
			}
		}
	}
	return private, nil
}

// threadFaults counts the page faults of the calling thread.
func threadFaults() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &usage) // If it fails, so does the trial in works.
	return usage.Minflt + usage.Majflt
}
