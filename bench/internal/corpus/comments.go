package corpus

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

const leastCommentWords, mostCommentWords = 10, 50

// Comments draws distinct paragraphs from the comments of a tree of Go source,
// which is prose that every machine with Go has.
func Comments(source fs.FS, count int, seed uint64) ([]string, error) {
	found := map[string]bool{}
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.Contains(path, "testdata") {
			return err
		}
		text, err := fs.ReadFile(source, path)
		addParagraphs(found, string(text))
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(found) < count {
		return nil, fmt.Errorf("the source has %d paragraphs of comments, and %d are needed", len(found), count)
	}
	texts := slices.Sorted(maps.Keys(found))
	rand.New(rand.NewPCG(seed, 2)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	return texts[:count], nil
}

func addParagraphs(found map[string]bool, text string) {
	var words []string
	for line := range strings.Lines(text) {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok {
			words = append(words, strings.Fields(comment)...)
			continue
		}
		if len(words) >= leastCommentWords && len(words) <= mostCommentWords && strings.HasSuffix(words[len(words)-1], ".") {
			found[strings.Join(words, " ")] = true
		}
		words = words[:0]
	}
}
