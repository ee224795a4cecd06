package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/memrt/memrt/sdk/abi"
)

func imageOf(t testing.TB, instance *Instance) []byte {
	t.Helper()
	var image bytes.Buffer
	snapshot, err := instance.Snapshot()
	check(t, err)
	defer snapshot.Close()
	check(t, snapshot.WriteImage(&image))
	return image.Bytes()
}

func restore(t testing.TB, module *Module, config Config, image io.Reader) *Instance {
	t.Helper()
	instance, err := module.Restore(t.Context(), config, image)
	check(t, err)
	t.Cleanup(func() { check(t, instance.Close()) })
	return instance
}

func TestARestoredInstanceCarriesOnAlike(t *testing.T) {
	onEveryPath(t, func(t *testing.T, p path) {
		instance := start(t, p.of(t, goGuest(t)), Config{})
		if size := len(imageOf(t, instance)); size > 512<<10 {
			t.Errorf("the image of a fresh instance has %d bytes", size)
		}
		for _, request := range []string{"note a", "hoard 9", "random", "sleep 1", "index 300"} {
			ask(t, instance, request)
		}
		image := imageOf(t, instance)
		check(t, CheckImage(bytes.NewReader(image)))

		restored := restore(t, goGuest(t), Config{Seed: 99}, iotest.HalfReader(bytes.NewReader(image)))
		for _, request := range []string{"note a", "sum", "random", "now", "goroutines 9", "hoard 3", "index 300"} {
			equal(t, request+" on a view", askView(t, restored, request), askView(t, instance, request))
			equal(t, request, ask(t, restored, request), ask(t, instance, request))
		}
		equal(t, "later images are equal", bytes.Equal(imageOf(t, restored), imageOf(t, instance)), true)

		_, err := instance.module.Restore(t.Context(), Config{MemoryBytes: 8 << 20}, bytes.NewReader(image))
		wantFault(t, err, OutOfMemory, "8 MiB")
	})
}

// The instances are small, large, and one that moves to a larger mapping meanwhile.
func TestASnapshotIsOfItsMoment(t *testing.T) {
	onEveryPath(t, func(t *testing.T, p path) {
		module := p.of(t, goGuest(t))
		for _, hoard := range []string{"hoard 1", "hoard 12"} {
			instance, twin := start(t, module, Config{}), start(t, module, Config{})
			both := func(request string) {
				equal(t, request, ask(t, instance, request), ask(t, twin, request))
				equal(t, "a view after "+request, askView(t, instance, "sum", "note a"), askView(t, twin, "sum", "note a"))
			}
			both(hoard)
			var snapshots []*Snapshot
			var wants [][]byte
			for _, request := range []string{"scatter 1", "note a", "hoard 30"} {
				snapshot, err := instance.Snapshot()
				check(t, err)
				defer snapshot.Close()
				snapshots, wants = append(snapshots, snapshot), append(wants, imageOf(t, twin))
				both(request)
			}
			var writers sync.WaitGroup
			write := func(n int) {
				var image bytes.Buffer
				equal(t, "error", snapshots[n].WriteImage(&image), nil)
				equal(t, "the image is as of its snapshot", bytes.Equal(image.Bytes(), wants[n]), true)
				equal(t, "a second image", snapshots[n].WriteImage(io.Discard), errClosed)
				snapshots[n].Close()
			}
			writers.Go(func() { write(0) })
			writers.Go(func() { write(2) })
			for n := range 10 {
				both(fmt.Sprint("scatter ", n))
			}
			writers.Wait()
			equal(t, "the memories are equal", bytes.Equal(memoryOf(t, instance), memoryOf(t, twin)), true)

			_, err := instance.Call(t.Context(), abi.ExportQuery, []byte("panic now"), plentyFuel)
			wantFault(t, err, Trap, "now")
			check(t, instance.Close())
			write(1)
		}
	})
}

func TestAnInstanceGoesOnAfterASnapshot(t *testing.T) {
	instance := start(t, goGuest(t), Config{})
	ask(t, instance, "hoard 12")
	for n := range 4 {
		snapshot, err := instance.Snapshot()
		check(t, err)
		ask(t, instance, "note a")
		if frozen, ok := snapshot.memory.(*frozenFile); ok && len(frozen.old)*blockBytes > 1<<20 {
			t.Errorf("the snapshot holds %d blocks after a small call", len(frozen.old))
		}
		snapshot.Close()
		ask(t, instance, "note a")
		equal(t, "notes", askView(t, instance, "note a"), fmt.Sprint(2*n+3))
	}
}

// smallImage is of a guest that has cleared its only initial data, at 8192.
func smallImage(t testing.TB) (*Module, []byte) {
	guest := guestSections("41 80c000 41 00 3a 00 00 41 07 24 00"+emptyReply).with(data, "00 41 80c000 0b 01 ff")
	instance := start(t, compile(t, "", guest.wasm()), Config{})
	ask(t, instance, "")
	return instance.module, imageOf(t, instance)
}

func TestAnImageKeepsGlobalsAndClearedData(t *testing.T) {
	module, image := smallImage(t)
	var content bytes.Buffer
	check(t, DecodeImage(&content, bytes.NewReader(image)))
	equal(t, "content", content.String(), string(zeroBlock[:]))
	stream := io.MultiReader(bytes.NewReader(image), strings.NewReader("trailer"))
	restored := restore(t, module, Config{}, stream)
	equal(t, "cleared byte", memoryOf(t, restored)[8192], 0)
	equal(t, "global", restored.slot.machine.globals[0].Get(), 7)
	rest, err := io.ReadAll(stream)
	check(t, err)
	equal(t, "what follows the image", string(rest), "trailer")
}

func TestBadImages(t *testing.T) {
	module, image := smallImage(t)
	wantBad := func(module *Module, image []byte, cause string) {
		t.Helper()
		_, err := module.Restore(t.Context(), Config{}, bytes.NewReader(image))
		if !errors.Is(err, ErrBadImage) || !strings.Contains(err.Error(), cause) {
			t.Fatalf("got %v, want a bad image with %q", err, cause)
		}
	}
	for at := range image {
		flipped := bytes.Clone(image)
		flipped[at] ^= 1 << (at % 8)
		wantBad(module, flipped, "")
		equal(t, "CheckImage finds a flip", errors.Is(CheckImage(bytes.NewReader(flipped)), ErrBadImage), true)
		wantBad(module, image[:at], "cut short")
	}
	wantBad(compile(t, "", guestSections(emptyReply).wasm()), image, "is of module")

	newer := bytes.Clone(image)
	newer[12]++
	le.PutUint32(newer[imageHeaderBytes+8:], crc32.Checksum(newer[:imageHeaderBytes+8], castagnoli))
	wantBad(module, newer, "rewriter version")

	failure := errors.New("disk failure")
	if err := CheckImage(iotest.ErrReader(failure)); !errors.Is(err, failure) || errors.Is(err, ErrBadImage) {
		t.Errorf("got %v, want the reader's own error", err)
	}
}

// FuzzImage mends the header's checksum, so that what lies behind it is reached.
func FuzzImage(f *testing.F) {
	module, image := smallImage(f)
	f.Add(image)
	f.Add(imageOf(f, start(f, module, Config{})))
	f.Fuzz(func(t *testing.T, image []byte) {
		if end := imageHeaderBytes + 8; len(image) >= end+crc32.Size {
			image = bytes.Clone(image)
			le.PutUint32(image[end:], crc32.Checksum(image[:end], castagnoli))
		}
		checked := CheckImage(bytes.NewReader(image))
		instance, err := module.Restore(t.Context(), Config{MemoryBytes: 1 << 20}, bytes.NewReader(image))
		if _, isFault := errors.AsType[*Fault](err); isFault || errors.Is(err, ErrBadImage) {
			return
		}
		check(t, errors.Join(checked, err))
		askView(t, instance, "")
		check(t, instance.Close())
	})
}
