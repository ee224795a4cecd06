package sandbox

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"testing"
)

func TestFiledBytesComeBackAndAreWipedWhenFreed(t *testing.T) {
	var f overlayFile
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	stored, contents := map[byte]filed{}, map[byte][]byte{}
	for range 400 {
		letter := byte(1 + random.IntN(12))
		if s, has := stored[letter]; has {
			got := make([]byte, s.size)
			check(t, s.read(got))
			equal(t, "it came back", bytes.Equal(got, contents[letter]), true)
			s.free()
			delete(stored, letter)
		} else {
			contents[letter] = bytes.Repeat([]byte{letter}, 1+random.IntN(5*blockBytes))
			stored[letter] = f.put(dir, contents[letter])
		}
		equal(t, "there is a file", f.file != nil, len(stored) > 0)
		if f.file == nil {
			continue
		}
		all, err := io.ReadAll(io.NewSectionReader(f.file, 0, math.MaxInt64))
		check(t, err)
		equal(t, "bytes of that letter in the file", bytes.Count(all, []byte{letter}), stored[letter].size)
	}
	names, err := os.ReadDir(dir)
	check(t, err)
	equal(t, "named files", len(names), 0)
	equal(t, "what a directory that is gone takes", new(overlayFile).put(dir+"/gone", []byte{1}).size, 0)
}

func TestIdleInstancesPastTheirShareOfMemoryHoldNone(t *testing.T) {
	module := onDisk.of(t, goGuest(t))
	var instances []*Instance
	for _, letter := range "abcde" {
		instances = append(instances, start(t, module, Config{}))
		ask(t, instances[len(instances)-1], "spread "+secret(letter))
	}
	equal(t, "what the first holds", instances[0].HeldBytes(), 0)
	equal(t, "its secrets", askView(t, instances[0], "secrets"), "a")

	// Damage must be an error, and never another state.
	_, err := module.engine.overlays.file.WriteAt([]byte{0x55, 0xaa}, int64(instances[1].overlay.onDisk.blocks[0])*blockBytes+100)
	check(t, err)
	if _, err := instances[1].View(t.Context()); err == nil {
		t.Error("a damaged overlay was taken")
	}
	for _, instance := range instances {
		check(t, instance.Close())
	}
	equal(t, "the file is closed", module.engine.overlays.file == nil, true)
}
