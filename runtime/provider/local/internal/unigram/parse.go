package unigram

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// vocabularyStart finds a vocabulary that is a list. Other kinds have an object.
var vocabularyStart = regexp.MustCompile(`"vocab"\s*:\s*\[`)

var errVocabulary = errors.New("damaged or cut short: its vocabulary is not a list of pieces with scores")

// Describes reports whether the contents of a tokenizer.json are for this package.
func Describes(data []byte) bool { return vocabularyStart.Match(data) }

// file is the part of tokenizer.json that matters, less the vocabulary.
type file struct {
	Added []struct {
		Content string
		Special bool
	} `json:"added_tokens"`
	Normalizer struct {
		Type       string
		Characters []byte `json:"precompiled_charsmap"`
	}
	PreTokenizer struct {
		Type  string
		Steps []struct {
			Type, Replacement string
			Prefix            bool   `json:"add_prefix_space"`
			Scheme            string `json:"prepend_scheme"`
		} `json:"pretokenizers"`
	} `json:"pre_tokenizer"`
	Model struct {
		Type    string
		Unknown int32 `json:"unk_id"`
		Bytes   bool  `json:"byte_fallback"`
	}
}

func (f *file) check() error {
	switch steps := f.PreTokenizer.Steps; {
	case f.Model.Type != "Unigram" && f.Model.Type != "":
		return fmt.Errorf("a %q tokenizer is not supported, only WordPiece and Unigram", f.Model.Type)
	case f.Model.Bytes:
		return errors.New("byte_fallback is not supported")
	case f.Normalizer.Type != "Precompiled":
		return fmt.Errorf("the normalizer %q is not supported with Unigram, only Precompiled", f.Normalizer.Type)
	case len(steps) != 2 || steps[0].Type != "WhitespaceSplit" || steps[1].Type != "Metaspace" ||
		steps[1].Replacement != string(wordMark) || !steps[1].Prefix && steps[1].Scheme != "always":
		return fmt.Errorf("the pre-tokenizer %q is not supported with Unigram, only WhitespaceSplit and then Metaspace", f.PreTokenizer.Type)
	}
	for _, added := range f.Added {
		if !added.Special {
			return fmt.Errorf("added tokens, such as %q, are not supported", added.Content)
		}
	}
	return nil
}

// Parse reads the contents of a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	at := vocabularyStart.FindIndex(data)
	if at == nil {
		return nil, errVocabulary
	}
	t := new(Tokenizer)
	rest, err := t.readVocabulary(string(data[at[1]:]))
	if err != nil {
		return nil, err
	}
	var f file
	if err := json.Unmarshal(append(data[:at[1]:at[1]], rest...), &f); err != nil {
		return nil, fmt.Errorf("damaged or cut short: %w", err)
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	start, hasStart := t.vocabulary.find([]byte("<s>"))
	finish, hasFinish := t.vocabulary.find([]byte("</s>"))
	if !hasStart || !hasFinish || f.Model.Unknown < 0 || int(f.Model.Unknown) >= t.Size() {
		return nil, errors.New(`the vocabulary lacks "<s>", "</s>" or its unk_id`)
	}
	t.start, t.finish, t.unknown = start, finish, f.Model.Unknown
	for _, special := range f.Added {
		if token, known := t.vocabulary.find([]byte(special.Content)); known {
			t.vocabulary.pieces[token] = "" // No text spells it now.
		}
	}
	t.characters, err = readCharacterMap(f.Normalizer.Characters)
	return t, err
}

// readVocabulary reads entries such as ["piece",-1.5] up to the list's closing bracket. It
// is several times as fast as encoding/json, and every command without a daemon waits for it.
func (t *Tokenizer) readVocabulary(text string) (rest string, err error) {
	count := strings.Count(text, "],") + 1
	pieces := make([]string, 0, count)
	t.scores = make([]float64, 0, count)
	for {
		entry, more := strings.CutPrefix(skipSeparators(text), "[")
		if !more {
			t.vocabulary = newVocabulary(pieces)
			return entry, nil
		}
		piece, entry, ok := cutString(skipSeparators(entry))
		number, after, closed := strings.Cut(skipSeparators(entry), "]")
		score, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if !ok || !closed || err != nil {
			return "", errVocabulary
		}
		pieces, t.scores, text = append(pieces, piece), append(t.scores, score), after
		t.lowestScore, t.maxPieceBytes = min(t.lowestScore, score), max(t.maxPieceBytes, len(piece))
	}
}

func skipSeparators(text string) string {
	for text != "" && (text[0] <= ' ' || text[0] == ',') {
		text = text[1:]
	}
	return text
}

// cutString reads the JSON string that text begins with.
func cutString(text string) (value, rest string, ok bool) {
	escaped := false
	for i := 1; i < len(text) && text[0] == '"'; i++ {
		switch {
		case text[i] == '\\':
			escaped = true
			i++
		case text[i] == '"' && escaped:
			var unescaped string
			err := json.Unmarshal([]byte(text[:i+1]), &unescaped)
			return unescaped, text[i+1:], err == nil
		case text[i] == '"':
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}
