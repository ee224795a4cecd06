// Command build compiles the built-in plugins into the bundle, if their sources
// have changed. `make bundle` runs it from the module's root.
//
// It must not import package bundle, which cannot compile until it has run.
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/memrt/memrt/runtime/internal/bundle/sources"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const bundlePath = "runtime/internal/bundle/plugins.zip"

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "bundle:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	hash, err := sources.Hash(".")
	if err != nil {
		return err
	}
	if old, err := zip.OpenReader(bundlePath); err == nil {
		defer old.Close()
		if old.Comment == hash {
			return nil
		}
	}
	names, err := sources.Plugins(".")
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	files.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor(zstd.WithEncoderLevel(zstd.SpeedBestCompression)))
	for _, name := range names {
		if err := add(ctx, files, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := files.SetComment(hash); err != nil {
		return err
	}
	if err := files.Close(); err != nil {
		return err
	}
	if err := vfs.Replace(vfs.OS(), bundlePath, archive.Bytes()); err != nil {
		return err
	}
	return os.Chmod(bundlePath, 0o644)
}

// add builds a plugin as `memrt plugin build` does, loads it as an install
// does, and stores the module with its hash and manifest.
func add(ctx context.Context, files *zip.Writer, name string) error {
	scratch, err := os.MkdirTemp("", "memrt-bundle")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, name+".wasm")
	if err := sources.Go(".", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", output, "./plugins/"+name).Run(); err != nil {
		return err
	}
	wasm, err := os.ReadFile(output)
	if err != nil {
		return err
	}
	engine := sandbox.NewEngine("")
	defer engine.Close()
	plugin, err := projection.Load(ctx, engine, wasm, 0)
	if err != nil {
		return err
	}
	if plugin.Name() != name {
		return fmt.Errorf("its manifest names it %s", plugin.Name())
	}
	description, err := json.Marshal(map[string]any{"hash": plugin.Hash, "manifest": json.RawMessage(plugin.Declared)})
	if err != nil {
		return err
	}
	fmt.Printf("bundle: %s %s, %d KiB\n", name, plugin.Manifest.Version, len(wasm)>>10)
	if err := put(files, name+".json", zip.Store, description); err != nil {
		return err
	}
	return put(files, name+".wasm", zstd.ZipMethodWinZip, wasm)
}

func put(files *zip.Writer, name string, method uint16, content []byte) error {
	w, err := files.CreateHeader(&zip.FileHeader{Name: name, Method: method})
	if err == nil {
		_, err = w.Write(content)
	}
	return err
}
