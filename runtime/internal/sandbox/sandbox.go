// Package sandbox runs untrusted WebAssembly with bounded fuel, memory and
// output, and with no files, network, real clock or real randomness. An
// instance's whole state can be saved as an image, and queried through views
// that leave it untouched. docs/internals/sandbox.md gives the reasons for each mechanism.
//
// It knows nothing of events. Of memrt it imports only sdk/abi, room, vfs and
// its own sub-packages.
package sandbox

import (
	"errors"
	"io"
)

const (
	// MaxModuleBytes is the size of the largest module that compiles.
	MaxModuleBytes = 64 << 20

	// FuelPerSecond is roughly what a busy guest burns, for choosing budgets.
	FuelPerSecond = 500_000_000

	startFuel          = 10 * FuelPerSecond
	defaultMemoryBytes = 1 << 30
	defaultReplyBytes  = 64 << 20
)

var (
	// ErrRefused is wrapped by the error for a module that cannot be a guest.
	ErrRefused = errors.New("module refused")
	// ErrBadImage is wrapped by the error for an image that is damaged, or is
	// of another module or version.
	ErrBadImage = errors.New("bad image")

	errClosed = errors.New("sandbox: used after it was closed or released")
	errSpoilt = errors.New("sandbox: used after a failed call")
)

// Config bounds an instance and its views.
type Config struct {
	// MemoryBytes limits linear memory. Zero means 1 GiB; the most is 4 GiB.
	MemoryBytes uint64
	// ReplyBytes limits one reply. Zero means 64 MiB.
	ReplyBytes int
	// Seed decides the guest's random numbers. Restore takes the image's. Start
	// is far quicker with zero, for which a module is initialised only once.
	Seed uint64
	// Scratch is for an instance that will fold much at once, and then be closed. It gets memory
	// that is quicker to touch, but which a view or a snapshot would have to copy.
	Scratch bool
	// Log receives the instance's stdout and stderr, up to 64 KiB a call. It
	// may be nil. What a view prints goes only into a Fault.
	Log io.Writer
}
