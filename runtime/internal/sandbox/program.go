package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tetratelabs/wazero"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

// program is a module's machine code. Each has a wazero runtime to itself, so
// that it has its own cache directory and closes without touching another.
type program struct {
	source   *rewrite.Module
	code     wazero.CompilationCache
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

// wazeroStart is held while a cache or a runtime is made. wazero then notes its own version in a
// variable with no lock, and another goroutine that reads half of that string ends the process.
var wazeroStart sync.Mutex

func newProgram(ctx context.Context, source *rewrite.Module, codeDir string) (_ *program, err error) {
	wazeroStart.Lock()
	defer wazeroStart.Unlock()
	p := &program{source: source, code: wazero.NewCompilationCache()}
	if codeDir != "" {
		if p.code, err = wazero.NewCompilationCacheWithDir(codeDir); err != nil {
			return nil, err
		}
	}
	config := wazero.NewRuntimeConfig().WithCompilationCache(p.code).WithDebugInfoEnabled(false)
	p.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	return p, nil
}

// compileProgram validates and compiles wasm, which is source's Wasm or its
// Outline. wazero looks for the code in codeDir and puts it there, unless that
// is empty.
func compileProgram(ctx context.Context, source *rewrite.Module, wasm []byte, codeDir string) (_ *program, err error) {
	p, err := newProgram(ctx, source, codeDir)
	if err != nil {
		return nil, err
	}
	// With no workers wazero does not heed the context, so it is left to finish alone.
	done := make(chan error)
	go func() {
		err := p.compile(ctx, wasm)
		select {
		case done <- err:
		case <-ctx.Done():
			_ = p.close() // Nobody waits for it.
		}
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func (p *program) compile(ctx context.Context, wasm []byte) (err error) {
	defer func() {
		if r := recover(); r != nil { // wazero panics on some invalid modules.
			err = fmt.Errorf("%v", r)
		}
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := linkHost(ctx, p.runtime, p.source.Imports); err != nil {
		return err
	}
	p.compiled, err = p.runtime.CompileModule(ctx, wasm)
	return err
}

// probe proves that the program can be instantiated, and that its code is not
// that of an outline. It closes a program that fails.
func (p *program) probe(ctx context.Context) (err error) {
	defer func() {
		if err != nil {
			err = errors.Join(err, p.close())
		}
	}()
	memory, err := mapAnonymous(max(p.minBytes(), rewrite.PageBytes))
	if err != nil {
		return err
	}
	defer unmap(memory)
	m, err := newMachine(ctx, p, &region{memory}, len(memory))
	if err != nil {
		return err
	}
	_, err = m.module.ExportedFunction(rewrite.ExportProbe).Call(ctx)
	return errors.Join(err, m.close())
}

func (p *program) minBytes() int { return p.source.MinPages * rewrite.PageBytes }

// initialBlock returns a block of memory as it is before the guest first runs.
func (p *program) initialBlock(offset int) []byte {
	if at := offset - p.source.DataOffset; at >= 0 && at < len(p.source.Data) {
		return p.source.Data[at : at+blockBytes]
	}
	return zeroBlock[:]
}

func (p *program) close() error {
	return errors.Join(p.runtime.Close(context.Background()), p.code.Close(context.Background()))
}
