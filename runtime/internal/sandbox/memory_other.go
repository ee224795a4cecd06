//go:build !linux

package sandbox

import "errors"

// Only Linux has files in RAM, and tells which pages have been written.

func createRAMFile() (fd int, err error) { return 0, errors.ErrUnsupported }

func writtenInRAM(_, offset, size int) span { return span{offset, size} }

func newMappedMemory(original *instanceMemory, r region) viewMemory {
	return &remappedMemory{region: r, original: original}
}

func privatePages() func(private []span, mapping []byte) ([]span, error) { return nil }

func remap(mapping []byte, size int) ([]byte, error) { return moveByCopy(mapping, size) }

func populate([]byte) {}

func mapWritten([]byte) {}

func preferHugePages([]byte) {}
