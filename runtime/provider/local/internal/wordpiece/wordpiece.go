// Package wordpiece turns text into BERT's tokens, as Hugging Face's tokenizers
// library does. Text that spells a special token, such as "[SEP]", is ordinary
// text.
//
// It imports nothing from memrt.
package wordpiece

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxWordRunesLimit bounds the work for one word. BERT's own setting is 100.
const maxWordRunesLimit = 1000

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	rules                  rules
	pieces, continuations  map[string]int32
	maxPieceBytes          int
	maxWordRunes           int
	unknown, start, finish int32
	highest                int32
}

// file is the part of tokenizer.json that matters.
type file struct {
	Added []struct {
		Content string `json:"content"`
		Special bool   `json:"special"`
	} `json:"added_tokens"`
	Normalizer   rules `json:"normalizer"`
	PreTokenizer struct {
		Type string `json:"type"`
	} `json:"pre_tokenizer"`
	Model struct {
		Type         string           `json:"type"`
		Unknown      string           `json:"unk_token"`
		Prefix       string           `json:"continuing_subword_prefix"`
		MaxWordRunes int              `json:"max_input_chars_per_word"`
		Vocabulary   map[string]int32 `json:"vocab"`
	} `json:"model"`
}

func (f *file) check() error {
	if f.Normalizer.Type != "BertNormalizer" || f.PreTokenizer.Type != "BertPreTokenizer" {
		return fmt.Errorf("normalizer %q with pre-tokenizer %q is not supported, only BERT's", f.Normalizer.Type, f.PreTokenizer.Type)
	}
	if f.Model.MaxWordRunes < 1 || f.Model.MaxWordRunes > maxWordRunesLimit {
		return fmt.Errorf("max_input_chars_per_word is %d, not from 1 to %d", f.Model.MaxWordRunes, maxWordRunesLimit)
	}
	for _, added := range f.Added {
		if !added.Special {
			return fmt.Errorf("added tokens, such as %q, are not supported", added.Content)
		}
	}
	for _, name := range []string{f.Model.Unknown, "[CLS]", "[SEP]"} {
		if _, ok := f.Model.Vocabulary[name]; !ok {
			return fmt.Errorf("the vocabulary has no %q", name)
		}
	}
	return nil
}

// Parse reads the contents of a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	var f file
	err := json.Unmarshal(data, &f)
	// Other kinds have vocabularies of other shapes: name the kind, not the shape.
	if kind := f.Model.Type; kind != "" && kind != "WordPiece" {
		return nil, fmt.Errorf("a %q tokenizer is not supported, only WordPiece, or Unigram for an embedder", kind)
	}
	if err != nil {
		return nil, fmt.Errorf("damaged or cut short: %w", err)
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	vocabulary := f.Model.Vocabulary
	t := &Tokenizer{
		rules: f.Normalizer, maxWordRunes: f.Model.MaxWordRunes,
		pieces: vocabulary, continuations: map[string]int32{},
		unknown: vocabulary[f.Model.Unknown], start: vocabulary["[CLS]"], finish: vocabulary["[SEP]"],
	}
	for piece, id := range vocabulary {
		if id < 0 {
			return nil, errors.New("the vocabulary has a negative id")
		}
		if rest, ok := strings.CutPrefix(piece, f.Model.Prefix); ok {
			t.continuations[rest] = id
		}
		t.maxPieceBytes, t.highest = max(t.maxPieceBytes, len(piece)), max(t.highest, id)
	}
	return t, nil
}

// Size is one more than the highest token.
func (t *Tokenizer) Size() int { return int(t.highest) + 1 }

// Tokens returns the first limit tokens of text, and reads no further.
func (t *Tokenizer) Tokens(text string, limit int) []int32 {
	var tokens []int32
	t.rules.words(text, t.maxWordRunes, func(word []byte, tooLong bool) bool {
		if tooLong {
			tokens = append(tokens, t.unknown)
		} else {
			tokens = t.appendWord(tokens, word)
		}
		return len(tokens) < limit
	})
	return tokens[:min(len(tokens), limit)]
}

// appendWord takes the longest piece again and again. If any part of the word
// has none, the whole word is unknown.
func (t *Tokenizer) appendWord(tokens []int32, word []byte) []int32 {
	before, pieces := len(tokens), t.pieces
	for len(word) > 0 {
		id, length := t.longest(pieces, word)
		if length == 0 {
			return append(tokens[:before], t.unknown)
		}
		tokens, word, pieces = append(tokens, id), word[length:], t.continuations
	}
	return tokens
}

func (t *Tokenizer) longest(pieces map[string]int32, word []byte) (id int32, lengthBytes int) {
	for end := min(len(word), t.maxPieceBytes); end > 0; end-- {
		if end < len(word) && !utf8.RuneStart(word[end]) {
			continue
		}
		if id, ok := pieces[string(word[:end])]; ok {
			return id, end
		}
	}
	return 0, 0
}

// Single returns "[CLS] text [SEP]" in at most maxTokens tokens.
func (t *Tokenizer) Single(text string, maxTokens int) []int32 {
	return slices.Concat([]int32{t.start}, t.Tokens(text, maxTokens-2), []int32{t.finish})
}

// Pair returns "[CLS] first [SEP] second [SEP]" in at most maxTokens tokens,
// and where the second part starts. first is all the tokens of the first text.
// The longer part gives way, down to half the room, and keeps any odd token.
func (t *Tokenizer) Pair(first []int32, secondText string, maxTokens int) (tokens []int32, secondAt int) {
	second := t.Tokens(secondText, max(maxTokens, len(first)))
	room := maxTokens - 3
	shorter, longer := &first, &second
	if len(first) > len(second) {
		shorter, longer = longer, shorter
	}
	if len(first)+len(second) > room {
		*shorter = (*shorter)[:min(len(*shorter), room/2)]
		*longer = (*longer)[:room-len(*shorter)]
	}
	return slices.Concat([]int32{t.start}, first, []int32{t.finish}, second, []int32{t.finish}), len(first) + 2
}
