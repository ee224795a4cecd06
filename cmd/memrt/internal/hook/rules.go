package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/memrt/memrt/cmd/memrt/internal/atomicfile"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/internal/usertext"
)

const (
	rulesFile = "capture.json"
	// Format 1 has no pauses.
	rulesFormat = 2

	// MaxExclusions bounds the patterns that every hook tries.
	MaxExclusions = 1000
	maxPathBytes  = 4096
)

// Rules say what hooks leave alone.
type Rules struct {
	Format int  `json:"format"`
	Paused bool `json:"paused"`
	// Excluded holds patterns as [unixpath.Match] takes them. An absolute one covers a
	// path and all below it. One with no slash covers that name in any directory.
	Excluded []string `json:"excluded"`
	// Pauses holds the times that an import of transcripts leaves out, the oldest first.
	Pauses []Pause `json:"pauses,omitempty"`
}

// LoadRules reads those of a data directory, which need not exist.
func LoadRules(dataDir string) (Rules, error) {
	rules, path := Rules{Format: rulesFormat, Excluded: []string{}}, unixpath.Join(dataDir, rulesFile)
	info, err := os.Lstat(path)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return rules, nil
	}
	data, err := usertext.ReadFile(path)
	if err == nil {
		err = rules.parse(data)
	}
	if err != nil {
		return rules, fmt.Errorf("nothing is captured until %s is mended or removed: %w", path, err)
	}
	if info != nil {
		// Format 1, or an edit by hand, leaves only the file's time to say when a pause began or ended.
		rules.SetPaused(rules.Paused, info.ModTime())
	}
	return rules, nil
}

// parse refuses whatever slip in an edit would silently lift a rule.
func (r *Rules) parse(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(r); {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case err != nil:
		return err
	case decoder.More():
		return errors.New("there is more text after its JSON object")
	case r.Format < 1 || r.Format > rulesFormat:
		return fmt.Errorf("it has format %d, and this memrt reads up to %d", r.Format, rulesFormat)
	}
	for _, pattern := range r.Excluded {
		if strings.Contains(pattern, "/") && (!unixpath.IsAbs(pattern) || pattern != unixpath.Clean(pattern)) {
			return fmt.Errorf("%.200q would exclude nothing: give a bare name, or an absolute path with no slash at its end", pattern)
		}
	}
	return nil
}

// Save replaces the rules of a data directory in one step.
func (r Rules) Save(dataDir string) error {
	r.Format = rulesFormat
	return atomicfile.Write(unixpath.Join(dataDir, rulesFile), 0o600, func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	})
}

// Excluding returns the pattern that keeps a whole repository out, or "".
func (r Rules) Excluding(place repository.Repository) string {
	return cmp.Or(r.Covering(place.Root), r.Covering(place.Home))
}

// Covering returns the pattern that excludes an absolute path, or "".
func (r Rules) Covering(path string) string {
	if len(r.Excluded) == 0 {
		return ""
	}
	return cmp.Or(r.coveringAsSpelt(path), r.coveringAsSpelt(unixpath.Resolve(path)))
}

// coveringAsSpelt follows no link, and so asks nothing of the disk.
func (r Rules) coveringAsSpelt(path string) string {
	names := strings.Split(path, "/")
	for _, pattern := range r.Excluded {
		candidates := names[1:]
		if unixpath.IsAbs(pattern) {
			candidates = []string{"/" + strings.Join(names[1:min(len(names), 1+strings.Count(pattern, "/"))], "/")}
		}
		if pattern == "/" || slices.ContainsFunc(candidates, func(name string) bool { return matches(pattern, name) }) {
			return pattern
		}
	}
	return ""
}

// matches takes a pattern literally too, for a directory such as [id].
func matches(pattern, name string) bool {
	matched, _ := unixpath.Match(pattern, name)
	return matched || pattern == name
}
