package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/room"
	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	cacheVersion    = 2
	maxCacheEntries = 32
	// codePerWasmByte is a generous guess at the size of an entry.
	codePerWasmByte = 6

	entryPrefix = "module-"
	// entrySource is a gob of the rewritten module less its Wasm, then the
	// CRC-32C of the entry's name, that gob and the machine code.
	entrySource = "source"
	// entryCode is a wazero cache directory that holds one file.
	entryCode = "code"
)

var errNoCache = errors.New("the cache is not usable")

// cache keeps a directory for each compiled module, which appears whole, by a
// rename, and never changes.
//
// wazero decodes, validates and hashes a module before it looks for its code,
// and that takes longer than loading the code. So an entry files the module's
// code under the name that wazero gives the module's outline, and a load
// compiles only the outline. Should wazero ever miss, and really compile the
// outline, the probe traps and the entry is built again.
type cache struct{ dir string }

func (c cache) entryDir(hash moduleHash) string {
	name := fmt.Sprintf("%s%x-%d.%d-%s", entryPrefix, hash, cacheVersion, rewrite.CodeVersion, runtime.GOARCH)
	return filepath.Join(c.dir, name)
}

func (c cache) load(ctx context.Context, hash moduleHash) (*program, error) {
	if c.dir == "" {
		return nil, errNoCache
	}
	dir := c.entryDir(hash)
	source, err := readEntry(dir)
	if err != nil {
		return nil, err
	}
	if err := checkInterface(source); err != nil { // An older memrt may offer fewer imports.
		return nil, err
	}
	p, err := compileProgram(ctx, source, source.Outline, filepath.Join(dir, entryCode))
	if err != nil {
		return nil, err
	}
	if err := p.probe(ctx); err != nil {
		return nil, err
	}
	source.Outline = nil
	_ = os.Chtimes(dir, time.Time{}, time.Now()) // Only the order of pruning depends on it.
	return p, nil
}

func readEntry(dir string) (*rewrite.Module, error) {
	content, err := os.ReadFile(filepath.Join(dir, entrySource))
	if err != nil {
		return nil, err
	}
	encoded := content[:max(len(content)-crc32.Size, 0)]
	sum, err := entryChecksum(dir, encoded)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(sum, content[len(encoded):]) {
		return nil, errNoCache
	}
	var source rewrite.Module
	return &source, gob.NewDecoder(bytes.NewReader(encoded)).Decode(&source)
}

// entryChecksum covers all of the code file. wazero's own checksum leaves out
// the addresses of functions, where damage would crash the process. It covers
// the name too, since modules with one outline would run on each other's code.
func entryChecksum(dir string, encodedSource []byte) ([]byte, error) {
	path, err := codeFile(filepath.Join(dir, entryCode))
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := crc32.New(castagnoli)
	_, err = io.Copy(sum, io.MultiReader(strings.NewReader(filepath.Base(dir)), bytes.NewReader(encodedSource), file))
	return binary.LittleEndian.AppendUint32(nil, sum.Sum32()), err
}

func codeFile(codeDir string) (string, error) {
	names, err := fs.Glob(os.DirFS(codeDir), "*/*")
	if err != nil || len(names) != 1 {
		return "", errNoCache
	}
	return filepath.Join(codeDir, names[0]), nil
}

// compile compiles source and stores it if it can. It returns errNoCache when
// compiling without the cache might succeed.
func (c cache) compile(ctx context.Context, hash moduleHash, source *rewrite.Module) (*program, error) {
	if c.dir == "" || os.MkdirAll(c.dir, 0o700) != nil {
		return nil, errNoCache
	}
	if !room.Spares(vfs.OS(), c.dir, codePerWasmByte*int64(len(source.Wasm))) {
		return nil, errNoCache
	}
	draft, err := os.MkdirTemp(c.dir, entryPrefix+"draft-")
	if err != nil {
		return nil, errNoCache
	}
	defer os.RemoveAll(draft)

	p, err := compileProgram(ctx, source, source.Wasm, filepath.Join(draft, "whole"))
	if err != nil {
		// An invalid module fails again at once, so no need to tell the two apart.
		return nil, errNoCache
	}
	entry := filepath.Join(draft, filepath.Base(c.entryDir(hash)))
	if writeEntry(ctx, entry, filepath.Join(draft, "whole"), *source) == nil && room.Spares(vfs.OS(), c.dir, 0) {
		// Failures here, such as a race with another process, only cost time.
		_ = os.RemoveAll(c.entryDir(hash))
		_ = os.Rename(entry, c.entryDir(hash))
		_ = c.prune(maxCacheEntries)
		// wazero keeps the body of each function that it was given, which an outline lacks.
		if loaded, err := c.load(ctx, hash); err == nil {
			_ = p.close() // It has run nothing.
			return loaded, nil
		}
	}
	return p, nil
}

func writeEntry(ctx context.Context, dir, wholeCodeDir string, source rewrite.Module) error {
	outline, err := compileProgram(ctx, &source, source.Outline, filepath.Join(dir, entryCode))
	if err != nil {
		return err
	}
	from, fromErr := codeFile(wholeCodeDir)
	to, toErr := codeFile(filepath.Join(dir, entryCode))
	if err := errors.Join(outline.close(), fromErr, toErr); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	source.Wasm = nil
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(source); err != nil {
		return err
	}
	sum, err := entryChecksum(dir, encoded.Bytes())
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, entrySource), append(encoded.Bytes(), sum...), 0o600)
}

// prune removes the least recently used entries, and in time abandoned drafts.
func (c cache) prune(keep int) (err error) {
	names, _ := os.ReadDir(c.dir)
	var entries []fs.FileInfo
	for _, name := range names {
		if info, err := name.Info(); err == nil && strings.HasPrefix(info.Name(), entryPrefix) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries[min(len(entries), keep):] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(c.dir, entry.Name())))
	}
	return err
}

// DropCacheIfShort empties a cache directory, unless its disk has room to spare,
// and so is not the one that is full. Engines may be using it meanwhile.
func DropCacheIfShort(cacheDir string) error {
	if room.Spares(vfs.OS(), cacheDir, 0) {
		return nil
	}
	return cache{dir: cacheDir}.prune(0)
}
