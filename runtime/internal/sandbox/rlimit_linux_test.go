package sandbox

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/memrt/memrt/sdk/abi"
)

// inChild reports whether the test is running in a process of its own, and else
// runs it in one, which must print passed. A limit holds for a whole process.
func inChild(t *testing.T, passed string) bool {
	const childVariable = "SANDBOX_TEST_CHILD"
	if os.Getenv(childVariable) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=2m")
	child.Env = append(os.Environ(), childVariable+"=1")
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), passed) {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

func TestGuestsFitUnderAnAddressSpaceLimit(t *testing.T) {
	for name, resource := range map[string]int{"VmSize": unix.RLIMIT_AS, "VmData": unix.RLIMIT_DATA} {
		t.Run(name, func(t *testing.T) {
			if inChild(t, "/no_file (") {
				limit := statusBytes(t, name) + 1<<30
				check(t, unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit}))
				onEveryPath(t, crowdAndHoard)
			}
		})
	}
}

// A limit on the size of files stands in for a full disk.
func TestGuestsDoWithoutAFile(t *testing.T) {
	if !inChild(t, "/no_file (") {
		return
	}
	modules := map[path]*Module{inRAM: goGuest(t), onDisk: goGuest(t), noFile: goGuest(t)}
	check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 30 << 20, Max: 30 << 20}))
	onEveryPath(t, func(t *testing.T, p path) {
		instance := start(t, p.of(t, modules[p]), Config{})
		for n := range 3 {
			ask(t, instance, []string{"hoard 1", "hoard 40", "scatter 1"}[n])
			equal(t, "it has a file", instance.slot.memory.file != nil, n == 0 && p != noFile)
			equal(t, "sum", askView(t, instance, "sum"), ask(t, instance, "sum"))
		}
	})
}

func statusBytes(t *testing.T, field string) uint64 {
	status, err := os.ReadFile("/proc/self/status")
	check(t, err)
	_, rest, _ := strings.Cut(string(status), field+":")
	kib, err := strconv.ParseUint(strings.Fields(rest)[0], 10, 64)
	check(t, err)
	return kib << 10
}

// crowdAndHoard runs with 1 GiB to spare, and gives each guest a limit of twice that.
func crowdAndHoard(t *testing.T, p path) {
	config := Config{MemoryBytes: 2 << 30}
	// It grows by a MiB for each byte of the request, and counts its calls at address 60000.
	module := compile(t, "", guestSections("20 00 41 10 6c 40 00 1a"+
		"41 00 41 00 2d 00 e0d403 41 01 6a 3a 00 e0d403 42 8180808080cc3a").wasm())
	p.of(t, module)
	var crowd []*Instance
	for range 5 {
		instance := start(t, module, config)
		ask(t, instance, "four")
		for range 3 {
			view, err := instance.View(t.Context())
			check(t, err)
			defer view.Release()
			equal(t, "calls on a view", ask(t, view, "four"), "\x02")
		}
		crowd = append(crowd, instance)
	}

	hoard := func(guest caller) (err error) {
		for err == nil {
			_, err = guest.Call(t.Context(), abi.ExportQuery, make([]byte, 8), plentyFuel)
		}
		return err
	}
	hoarder := start(t, module, config)
	view, err := hoarder.View(t.Context())
	check(t, err)
	wantFault(t, hoard(view), OutOfMemory, "the system will not give")
	view.Release()
	wantFault(t, hoard(hoarder), OutOfMemory, "")

	spare, err := mapAnonymous(hostSpareBytes / 2)
	check(t, err)
	unmap(spare)
	for _, instance := range crowd {
		equal(t, "calls beside the hoarder", askView(t, instance, ""), "\x02")
	}
}
