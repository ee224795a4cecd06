// Package bundle holds the built-in plugins, compiled, so that memrt builds and
// runs with no WebAssembly toolchain. `make bundle` writes plugins.zip: for each
// plugin NAME.wasm and NAME.json, and as the comment a hash of their sources.
//
// It imports nothing from memrt.
package bundle

import (
	"archive/zip"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zstd"
)

//go:embed plugins.zip
var archive string

// Index lists what the bundle holds.
type Index struct {
	// Sources is the hash of all that the plugins were built from.
	Sources string
	Plugins []Plugin
}

// Plugin describes one built-in plugin, so that it need not be compiled to be listed.
type Plugin struct {
	Name string `json:"-"`
	// Hash is the SHA-256 of the module, in hex.
	Hash     string          `json:"hash"`
	Manifest json.RawMessage `json:"manifest"`
}

// Read returns the index of the built-in plugins.
func Read() (Index, error) {
	files, err := open()
	if err != nil {
		return Index{}, err
	}
	index := Index{Sources: files.Comment}
	for _, file := range files.File {
		name, isDescription := strings.CutSuffix(file.Name, ".json")
		if !isDescription {
			continue
		}
		plugin := Plugin{Name: name}
		data, err := fs.ReadFile(files, file.Name)
		if err == nil {
			err = json.Unmarshal(data, &plugin)
		}
		if err != nil {
			return Index{}, fmt.Errorf("read the built-in plugin %s: %w", name, err)
		}
		index.Plugins = append(index.Plugins, plugin)
	}
	return index, nil
}

// Module returns a built-in plugin's .wasm file.
func Module(name string) ([]byte, error) {
	files, err := open()
	if err != nil {
		return nil, err
	}
	return fs.ReadFile(files, name+".wasm")
}

func open() (*zip.Reader, error) {
	files, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, fmt.Errorf("read the built-in plugins (run `make bundle`): %w", err)
	}
	// With an option, its decoders are its own, and are freed with it.
	files.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderConcurrency(1)))
	return files, nil
}
