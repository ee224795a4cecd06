package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// FaultKind says why a guest was stopped.
type FaultKind int

// The kinds of fault.
const (
	// Trap is a panic, an exit, an illegal operation or runaway recursion.
	Trap FaultKind = iota + 1
	// OutOfFuel is a call that burnt its whole budget.
	OutOfFuel
	// OutOfMemory is a request for memory past the limit.
	OutOfMemory
	// Forbidden is an attempt to use a file or a socket.
	Forbidden
	// BadReply is a reply or buffer that is too large or outside memory.
	BadReply
	// OverLimit is a key, a row or an event's writes past the limits of tables.
	OverLimit
)

var faultKindNames = map[FaultKind]string{
	Trap: "trap", OutOfFuel: "out of fuel", OutOfMemory: "out of memory", Forbidden: "forbidden", BadReply: "bad reply",
	OverLimit: "over a limit",
}

func (k FaultKind) String() string { return faultKindNames[k] }

// Fault is the error for anything that the guest did.
type Fault struct {
	Kind FaultKind
	// Reason is one short line of printable text.
	Reason string
}

func (f *Fault) Error() string { return f.Kind.String() + ": " + f.Reason }

func faultf(kind FaultKind, format string, args ...any) *Fault {
	return &Fault{Kind: kind, Reason: oneLine(fmt.Sprintf(format, args...))}
}

func memoryFault(limitBytes int) *Fault {
	return faultf(OutOfMemory, "it needs more than its %g MiB of memory", float64(limitBytes)/(1<<20))
}

// oneLine makes text that a guest chose safe to show.
func oneLine(text string) string {
	words := strings.FieldsFunc(text[:min(len(text), 2*maxLineBytes)], func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsPrint(r)
	})
	return strings.ToValidUTF8(strings.Join(words, " "), "\ufffd")
}

// stop ends the running call from inside a host function. wazero recovers the
// panic and returns err, wrapped with the guest's stack.
func stop(err error) { panic(err) }

type exitError uint32

func (e exitError) Error() string { return fmt.Sprintf("it exited with status %d", uint32(e)) }

// explain turns the error of a call into a Fault or the context's error.
func explain(err error, lastWords string) error {
	for _, cancelled := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, cancelled) {
			return cancelled
		}
	}
	if failure, ok := errors.AsType[hostError](err); ok {
		return failure.error
	}
	message, stack := parseTrap(err)
	if fault, ok := errors.AsType[*Fault](err); ok {
		switch {
		case fault.Kind == OutOfMemory && stack.growsGoStack():
			return faultf(OutOfMemory, "runaway recursion: %s for its stack", fault.Reason)
		case fault.Kind == OutOfFuel && (stack.growsGoStack() || stack.isRecursive()):
			return faultf(OutOfFuel, "%s, probably in runaway recursion", fault.Reason)
		}
		return fault
	}
	exit, exited := errors.AsType[exitError](err)
	switch {
	case message == "stack overflow", lastWords == "fatal error: stack overflow":
		return faultf(Trap, "runaway recursion: its call stack overflowed")
	case strings.HasPrefix(lastWords, "fatal error: out of memory"):
		return faultf(OutOfMemory, "it asked for more memory than WebAssembly can address")
	case lastWords != "":
		return faultf(Trap, "%s", lastWords)
	case exited:
		return faultf(Trap, "%v", exit)
	case len(stack) == 0:
		return faultf(Trap, "%s", message)
	case message == "out of bounds memory access" && stack.isRecursive():
		// Rust and C keep a second stack in memory, and run off its end.
		return faultf(Trap, "%s in %s, probably from runaway recursion", message, stack[0])
	default:
		return faultf(Trap, "%s in %s", message, stack[0])
	}
}

// callStack names the guest's innermost functions, innermost first.
type callStack []string

// parseTrap reads wazero's message, which is its only account of a trap.
func parseTrap(err error) (message string, stack callStack) {
	message, trace, _ := strings.Cut(err.Error(), "\nwasm stack trace:\n")
	for line := range strings.Lines(trace) {
		if end := strings.LastIndexByte(line, '('); end > 0 {
			stack = append(stack, strings.TrimLeft(line[:end], "\t."))
		}
	}
	return strings.TrimPrefix(message, "wasm error: "), stack
}

func (s callStack) growsGoStack() bool { return slices.Contains(s, "runtime.newstack") }

func (s callStack) isRecursive() bool {
	const repeats = 6
	counts := map[string]int{}
	for _, function := range s {
		counts[function]++
		if counts[function] == repeats {
			return true
		}
	}
	return false
}
