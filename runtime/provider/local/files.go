package local

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/memrt/memrt/runtime/provider/local/internal/hub"
)

const (
	configFile          = "config.json"
	tokenizerFile       = "tokenizer.json"
	tokenizerConfigFile = "tokenizer_config.json"
	weightsFile         = "model.safetensors"
	modulesFile         = "modules.json"
	lengthFile          = "sentence_bert_config.json"
	promptsFile         = "config_sentence_transformers.json"
	poolingFile         = "1_Pooling/config.json"

	maxSettingsBytes = 64 << 20
)

// origin is where a model comes from: a folder, or else the hub.
type origin struct {
	name     string
	isFolder bool
	progress hub.Progress
}

func newOrigin(options Options, defaultModel string) origin {
	o := origin{name: cmp.Or(options.Model, defaultModel), progress: options.Progress}
	if options.Model != "" {
		info, err := os.Stat(o.name)
		o.isFolder = !hub.IsName(o.name) || (err == nil && info.IsDir())
	}
	return o
}

// files finds and reads a model's files. Its errors are the lines that users
// see: each names the model, the file and the remedy.
type files struct {
	origin
	dir    string
	locate func(file string) (path string, err error)
	found  map[string]string // the paths that locate gave, by file
}

// onDisk returns the files that can be had without the network.
func (o origin) onDisk() (*files, error) { return o.open((*hub.Repo).Cached) }

// fetching returns files that download as they are asked for.
func (o origin) fetching(ctx context.Context) (*files, error) {
	return o.open(func(repo *hub.Repo, file string) (string, error) { return repo.Fetch(ctx, file) })
}

func (o origin) open(locate func(*hub.Repo, string) (string, error)) (*files, error) {
	f := &files{origin: o, dir: o.name, found: map[string]string{}}
	if o.isFolder {
		f.locate = func(file string) (string, error) {
			path := filepath.Join(o.name, file)
			_, err := os.Stat(path)
			return path, err
		}
		return f, nil
	}
	repo, err := hub.Open(o.name, o.progress)
	if err != nil {
		return nil, fmt.Errorf("model %q: %w", o.name, err)
	}
	f.dir, f.locate = repo.Dir(), func(file string) (string, error) { return locate(repo, file) }
	return f, nil
}

func (f *files) path(file string) (string, error) {
	path, err := f.locate(file)
	switch {
	case err == nil:
		f.found[file] = path
		return path, nil
	case errors.Is(err, hub.ErrAbsent), f.isFolder && errors.Is(err, fs.ErrNotExist):
		return "", f.unusable(file, hub.ErrAbsent)
	case f.isFolder:
		return "", f.unusable(file, err)
	}
	return "", fmt.Errorf("model %q: cannot get %s: %w; try again online, or run `hf download %s --local-dir DIR` "+
		"on another machine and name that folder as the model", f.name, file, err, f.name)
}

func (f *files) unusable(file string, cause error) error {
	if f.isFolder {
		return fmt.Errorf("model folder %q: %s: %w; name a folder with a whole BERT model, "+
			"as `hf download NAME --local-dir DIR` makes", f.name, file, cause)
	}
	return fmt.Errorf("model %q: %s: %w; choose another model, or delete %q to fetch this one again", f.name, file, cause, f.dir)
}

func (f *files) read(file string) ([]byte, error) {
	path, err := f.path(file)
	if err != nil {
		return nil, err
	}
	source, err := os.Open(path)
	if err != nil {
		return nil, f.unusable(file, err)
	}
	defer source.Close()
	var data bytes.Buffer
	if info, err := source.Stat(); err == nil {
		data.Grow(int(min(info.Size(), maxSettingsBytes)) + bytes.MinRead) // A multilingual vocabulary has 9 MB.
	}
	_, err = data.ReadFrom(io.LimitReader(source, maxSettingsBytes+1))
	if data.Len() > maxSettingsBytes {
		err = fmt.Errorf("it is over the limit of %d bytes", maxSettingsBytes)
	}
	if err != nil {
		return nil, f.unusable(file, err)
	}
	return data.Bytes(), nil
}

func (f *files) decode(file string, into any) error {
	data, err := f.read(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return f.unusable(file, fmt.Errorf("damaged or cut short: %w", err))
	}
	return nil
}

// decodeOptional leaves into as it is if the model has no such file.
func (f *files) decodeOptional(file string, into any) error {
	if err := f.decode(file, into); !errors.Is(err, hub.ErrAbsent) {
		return err
	}
	return nil
}

// verify checks the files found so far against the cache's checksums.
func (f *files) verify() error {
	for file, path := range f.found {
		if err := hub.Verify(path); err != nil {
			return f.unusable(file, err)
		}
	}
	return nil
}
