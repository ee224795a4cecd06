package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"testing"
)

func TestInstancesLeaveNoMappingsOrDescriptors(t *testing.T) {
	onEveryPath(t, func(t *testing.T, p path) {
		module := p.of(t, compile(t, "", guestSections("41 8008 40 00 1a"+emptyReply).wasm())) // It grows by 64 MiB.
		cycle := func() {
			instance, err := module.Start(t.Context(), Config{})
			check(t, err)
			askView(t, instance, "")
			image := imageOf(t, instance)
			ask(t, instance, "")
			if p == inRAM { // Only there does a large instance's snapshot hold a descriptor.
				snapshot, err := instance.Snapshot()
				check(t, err)
				defer snapshot.Close()
			}
			check(t, instance.Close())
			if _, err = module.Restore(t.Context(), Config{}, bytes.NewReader(image[:len(image)-1])); err == nil {
				t.Fatal("restored a cut image")
			}
		}
		cycle()
		pages, descriptors := processSize(t)
		for range 100 {
			cycle()
		}
		pagesAfter, descriptorsAfter := processSize(t)
		equal(t, "descriptors", descriptorsAfter, descriptors)
		if grown := (pagesAfter - pages) * os.Getpagesize(); grown >= defaultMemoryBytes {
			t.Errorf("the address space grew by %d MiB", grown>>20)
		}
	})
}

func TestMemoryOnDiskHasNoName(t *testing.T) {
	module := onDisk.of(t, goGuest(t))
	instance := start(t, module, Config{})
	ask(t, instance, "note secret")
	equal(t, "the file's directory", instance.slot.memory.file.dir, module.engine.MemoryDir)
	names, err := os.ReadDir(module.engine.MemoryDir)
	check(t, err)
	equal(t, "names", len(names), 0)
}

func processSize(t *testing.T) (pages, descriptors int) {
	statm, err := os.ReadFile("/proc/self/statm")
	check(t, err)
	_, err = fmt.Sscan(string(statm), &pages)
	check(t, err)
	open, err := os.ReadDir("/proc/self/fd")
	check(t, err)
	return pages, len(open)
}
