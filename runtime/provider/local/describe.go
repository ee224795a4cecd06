package local

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/memrt/memrt/runtime/provider"
)

// A folder's weights are told apart by this many evenly spaced samples.
const (
	samples     = 256
	sampleBytes = 256
)

var knownWindows = map[string]int{DefaultEmbedder: defaultMaxTokens, MultilingualEmbedder: multilingualMaxTokens}

// describe names a model's vector space, from what is on disk.
func describe(o origin) (provider.Model, error) {
	described := provider.Model{Name: o.name}
	if window := knownWindows[o.name]; !o.isFolder && window > 0 {
		described.Dimensions, described.MaxTokens = defaultDimensions, window-markerTokens
		return described, nil
	}
	f, err := o.onDisk()
	if err != nil {
		return described, err
	}
	s, err := readEmbedderSpec(f)
	if err != nil && !o.isFolder {
		// The name holds whatever the cache lacks. Embed reports the rest.
		return described, nil
	}
	if err != nil {
		return described, err
	}
	described.Dimensions, described.MaxTokens = s.dimensions, s.maxTokens-markerTokens
	if o.isFolder {
		described.Name, err = fingerprint(f, s)
	}
	return described, err
}

// fingerprint names a folder's model by its contents, so that moving the folder
// keeps its vectors and retraining the model does not. It samples the weights,
// because reading them all would slow every start, and training changes whole
// layers.
func fingerprint(f *files, s spec) (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %d %g %d %t %q %q\n",
		s.config.Layers, s.config.Heads, s.config.Epsilon, s.maxTokens, s.lowercase, s.questionPrompt, s.documentPrompt)
	fmt.Fprintln(hash, s.output)
	if s.dimensions < s.config.Hidden {
		fmt.Fprintln(hash, s.dimensions)
	}
	tokenizer, err := f.read(tokenizerFile)
	if err != nil {
		return "", err
	}
	hash.Write(tokenizer)
	path, err := f.path(weightsFile)
	if err != nil {
		return "", err
	}
	if err := sample(hash, path); err != nil {
		return "", f.unusable(weightsFile, err)
	}
	return fmt.Sprintf("folder:%x", hash.Sum(nil)[:8]), nil
}

func sample(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	for i := range int64(samples) {
		if _, err := io.Copy(to, io.NewSectionReader(file, info.Size()/samples*i, sampleBytes)); err != nil {
			return err
		}
	}
	return nil
}
