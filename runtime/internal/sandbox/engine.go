package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/tetratelabs/wazero/experimental"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

// Engine compiles modules. It is safe for concurrent use.
type Engine struct {
	// MemoryDir is where guests' memory lies, in files that have no name, on a
	// system with no files in RAM, and idle guests' on any. That memory holds users' text. Without a
	// directory, views there are copies. Set it before the first Compile.
	MemoryDir string

	cache  cache
	proven []string
	// noRAMFiles makes Linux do as other systems must, in tests.
	noRAMFiles bool
	heldBytes  atomic.Uint64
	overlays   overlayFile
	// unfiledBytes is the constant, but in tests.
	unfiledBytes uint64

	mu      sync.Mutex
	modules map[*Module]struct{} // nil once closed
}

// NewEngine returns an engine that keeps compiled code under cacheDir, or
// nowhere if that is empty. Several processes may share the directory. If it
// is unusable or damaged, compiling only takes longer.
//
// proven has the SHA-256, in hex, of modules that are known to compile. Only those
// are spread over the cores, since a panic in one of wazero's workers cannot be
// recovered, and would end the process.
func NewEngine(cacheDir string, proven ...string) *Engine {
	return &Engine{cache: cache{dir: cacheDir}, proven: proven, unfiledBytes: unfiledBytes, modules: map[*Module]struct{}{}}
}

// Compile checks, meters and compiles a module. A refusal wraps ErrRefused.
// Every call returns a Module of its own, which does not refer to wasm.
func (e *Engine) Compile(ctx context.Context, wasm []byte) (*Module, error) {
	if len(wasm) > MaxModuleBytes {
		return nil, refusal(fmt.Errorf("it is too large: %d bytes, and the limit is %d MiB; build it without debug information",
			len(wasm), MaxModuleBytes>>20))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	hash := sha256.Sum256(wasm)
	p, err := e.cache.load(ctx, hash)
	if err != nil {
		if p, err = e.build(ctx, wasm, hash); err != nil {
			return nil, err
		}
	}
	m := newModule(e, p, hash)

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.modules == nil {
		return nil, errors.Join(errClosed, p.close())
	}
	e.modules[m] = struct{}{}
	return m, nil
}

// Cached reports whether the cache has an entry for the module with this SHA-256,
// in hex, so that compiling it is likely to be quick.
func (e *Engine) Cached(hash string) bool {
	sum, err := hex.DecodeString(hash)
	if err != nil || len(sum) != sha256.Size || e.cache.dir == "" {
		return false
	}
	_, err = os.Stat(e.cache.entryDir(moduleHash(sum)))
	return err == nil
}

// HeldBytes returns the sum of [Instance.HeldBytes] over the engine's instances.
func (e *Engine) HeldBytes() uint64 { return e.heldBytes.Load() }

func (e *Engine) build(ctx context.Context, wasm []byte, hash moduleHash) (_ *program, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = refusal(fmt.Errorf("memrt failed on it (%s); if it is valid WebAssembly, report this", oneLine(fmt.Sprint(r))))
		}
	}()
	if slices.Contains(e.proven, hex.EncodeToString(hash[:])) {
		ctx = experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0))
	}
	source, err := rewrite.Rewrite(wasm, rewrite.Options{})
	if err != nil {
		return nil, refusal(err)
	}
	if err := checkInterface(source); err != nil {
		return nil, refusal(err)
	}
	p, err := e.cache.compile(ctx, hash, source)
	if errors.Is(err, errNoCache) {
		p, err = compileProgram(ctx, source, source.Wasm, "")
	}
	if err == nil {
		err = p.probe(ctx)
	}
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if errors.Is(err, syscall.ENOMEM) {
			return nil, fmt.Errorf("load the module: %w", err)
		}
		return nil, refusal(fmt.Errorf("it is not valid WebAssembly (%s); build or copy it again", oneLine(err.Error())))
	}
	source.Wasm, source.Outline = nil, nil
	return p, nil
}

func refusal(cause error) error { return fmt.Errorf("%w: %w", ErrRefused, cause) }

// Close closes every module of the engine.
func (e *Engine) Close() error {
	e.mu.Lock()
	modules := slices.Collect(maps.Keys(e.modules))
	e.modules = nil
	e.mu.Unlock()

	var err error
	for _, m := range modules {
		err = errors.Join(err, m.Close())
	}
	return err
}

func (e *Engine) forget(m *Module) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.modules, m)
}
