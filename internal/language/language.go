// Package language tells which language a text is in, and gives the stems and
// function words of each. Plugins and the host share it, so that they agree.
//
// It may import the Snowball stemmers, and nothing from memrt.
package language

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Code names a language.
type Code uint8

// The languages. From Russian on, each stands for all that share its script.
const (
	// English is also the language of code, names, numbers and whatever is doubtful.
	English Code = iota
	German
	French
	Spanish
	Portuguese
	Italian
	Dutch
	Swedish
	Danish
	Norwegian
	Finnish
	Polish
	Czech
	Romanian
	Hungarian
	Turkish
	Indonesian
	Vietnamese
	Swahili
	Tagalog
	Croatian
	Russian
	Arabic
	Hindi
	Tamil
	Greek
	Hebrew
	Thai
	Korean
	Japanese
	Chinese
	// Other is any language of another script.
	Other
)

// String returns the language's ISO 639-1 code, or "xx" for Other.
func (c Code) String() string {
	const codes = "endefresptitnlsvdanofiplcsrohutridviswtlhrruarhitaelhethkojazhxx"
	at := 2 * int(min(c, Other))
	return codes[at : at+2]
}

const (
	maxBytes = 600
	// plainlyEnglish is how many English words end the reading, if none tells of another language.
	plainlyEnglish = 3
)

// Of returns the language that a text begins in. A label such as "user: " is passed over.
func Of(text string) Code {
	var buffer [maxBytes]byte
	letters := buffer[:copy(buffer[:], text)]
	text = text[:len(letters)]
	t := tally{opens: true}
	for start, end := 0, 0; start < len(text); start = end + 1 {
		for end = start; end < len(letters) && letters[end]-'a' <= 'z'-'a'; {
			end++
		}
		plainEnd := end
		for end < len(text) && text[end] > ' ' {
			end++
		}
		switch {
		case end == start:
		case end == plainEnd: // Most words are just lower-case letters, and need none of read's care.
			t.opens = false
			t.readWord(letters[start:end], false, false, false)
		case start > 0 || text[end-1] != ':' || end == len(text):
			t.read(text[start:end])
		}
		if t.english >= plainlyEnglish+int(t.most)+t.unlike/fullWord {
			return English
		}
	}
	return t.verdict()
}

// tally is the evidence of the words read so far.
type tally struct {
	// words counts those in Latin letters but for names, and english those that are English.
	words, english int
	// points are for each language. hints counts those that rest on spelling alone, and shared the English words that it has too.
	points, hints, shared [Russian]int16
	most                  int16
	// sure has the languages of which there is a word that English lacks.
	sure set
	code bool // whether anything looked like code
	// seen has a bit for each word, since "ha ha ha" says no more than "ha".
	seen [4]uint64
	// unlike weighs the letters of other scripts, of which script is the language.
	unlike int
	script Code
	opens  bool // whether the next word begins a sentence
}

// fullWord is the weight of a word's worth of letters in another script.
const fullWord = 10

// read takes what lies between two spaces.
func (t *tally) read(field string) {
	opens := t.opens
	last := field[len(field)-1]
	t.opens = last == '.' || last == '?' || last == '!' || last == ':'
	var buffer [32]byte
	word, capitals, ended, code, accented := buffer[:0], 0, false, false, false
	previous := English
	for i, r := range field {
		switch {
		case r >= 'a' && r <= 'z':
		case r >= 'A' && r <= 'Z':
			r, capitals = r+'a'-'A', capitals+1
		case r == '\'' || r == '’':
			if len(word) == 0 || i+1 == len(field) {
				continue
			}
			r = '\''
		case r == '-' && len(word) > 0:
		case r < utf8.RuneSelf:
			code = code || !strings.ContainsRune(`.,;:!?"()*`, r) || r == '.' && len(word) == 0
			ended = len(word) > 0
			continue
		case r == '¿' || r == '¡':
			t.add(1<<Spanish, 2)
			t.sure |= 1 << Spanish
			opens = true
			continue
		case r >= 0x300 && r <= 0x36f:
			continue
		case !unicode.IsLetter(r) && !unicode.In(r, unicode.Mn, unicode.Mc):
			previous = English
			continue
		case r >= 0x370 && (r < 0x1e00 || r > 0x1eff):
			previous = t.readLetter(r, previous)
			continue
		default:
			if accented = true; unicode.IsUpper(r) {
				r, capitals = unicode.ToLower(r), capitals+1
			}
		}
		code = code || ended
		word = utf8.AppendRune(word, r)
	}
	switch {
	case len(word) == 0:
		t.opens = t.opens || opens
	case code || len(word) == 1 && len(field) > 2:
		t.words++
		t.code = true
	case capitals > 1:
		t.words++
	default:
		t.readWord(word, capitals == 1 && !opens, capitals == 1, accented)
	}
}

// readLetter weighs a letter that is not Latin, and returns its language. One
// that stands alone is a symbol, as in "2πr", unless it is Chinese.
func (t *tally) readLetter(r rune, previous Code) Code {
	script := scriptOf(r)
	switch {
	case script == Chinese, previous != English && script >= Korean && script <= Japanese:
		t.unlike += fullWord / 2
	case script != English && script == previous:
		t.unlike += fullWord / 4
	default:
		return script
	}
	if t.script == English || t.script == Chinese && script == Japanese {
		t.script = script
	}
	return script
}

// scriptOf returns English for the letters that are used as symbols or ornaments.
func scriptOf(r rune) Code {
	for _, block := range [...]struct {
		last rune
		code Code
	}{
		{0x3ff, Greek}, {0x52f, Russian}, {0x58f, Other}, {0x5ff, Hebrew}, {0x77f, Arabic}, {0x8ff, Other}, {0x97f, Hindi},
		{0xb7f, Other}, {0xbff, Tamil}, {0xdff, Other}, {0xe7f, Thai}, {0x10ff, Other}, {0x11ff, Korean}, {0x1cff, Other},
		{0x1eff, English}, {0x1fff, Greek}, {0x303f, English}, {0x30ff, Japanese}, {0x33ff, English}, {0x9fff, Chinese},
		{0xabff, Other}, {0xd7ff, Korean}, {0xff65, English}, {0xff9f, Japanese},
	} {
		if r <= block.last {
			return block.code
		}
	}
	return English
}

// readWord weighs a word in lower case. A name counts only if it is English, as in a title.
func (t *tally) readWord(word []byte, name, capital, accented bool) {
	key := hash(word)
	entry := find(key)
	known := entry.function | entry.common
	if known == 0 {
		known = elided(word)
	}
	if known&(1<<English) != 0 {
		t.words++
		t.english++
		for rest := known & latin; rest != 0; rest &= rest - 1 {
			t.shared[bits.TrailingZeros32(rest)]++
		}
		return
	}
	if name {
		return
	}
	t.words++
	bit := uint64(1) << (key >> 32 % 64)
	if t.seen[key>>40%4]&bit != 0 {
		return
	}
	t.seen[key>>40%4] |= bit
	short := len(word) < 3 && !accented
	switch {
	case entry.doubtful, known != 0 && short && !capital:
		t.add(known, 1)
	case known != 0:
		t.add(known, 2)
		if !short {
			t.sure |= known
		}
	default:
		t.readSpelling(word, accented, capital)
	}
}

// readSpelling weighs a word that is in no list.
func (t *tally) readSpelling(word []byte, accented, capital bool) {
	// English borrows words from these, accents and all.
	const lenders = 1<<French | 1<<Spanish | 1<<Portuguese | 1<<Italian | 1<<German
	spelt := byEnding(word)
	if accented {
		switch lettered := byLetters(word, spelt); {
		case lettered&lenders == 0 && !capital:
			t.add(lettered, 2)
			return
		case lettered&lenders == 0, !capital:
			spelt = lettered
		}
	}
	t.add(spelt, 1)
	for rest := spelt & latin; rest != 0; rest &= rest - 1 {
		t.hints[bits.TrailingZeros32(rest)]++
	}
}

func (t *tally) add(languages set, points int16) {
	for rest := languages & latin; rest != 0; rest &= rest - 1 {
		sum := &t.points[bits.TrailingZeros32(rest)]
		*sum += points
		t.most = max(t.most, *sum)
	}
}

func (t *tally) verdict() Code {
	if 2*t.unlike > fullWord*(t.words+3*t.english) {
		return t.script
	}
	brief := t.words > 1 && t.words <= 4 && !t.code
	best, lead := English, 0
	for code := German; code < Russian; code++ {
		shared, hints, sure := int(t.shared[code]), int(t.hints[code]), t.sure&(1<<code) != 0
		points := int(t.points[code]) - 2*(t.english-shared)
		if int(t.points[code])-hints < 2 {
			points -= max(0, hints-1) // Any endings may meet by chance.
		}
		// A few words need less: one that is sure, or in a whole sentence a doubtful one and a hint.
		enough := points >= 3 || points == 2 && brief && t.english == shared && (sure || t.opens && hints > 0)
		if rank := 2*points + shared; enough && 3*points >= t.words && rank > lead {
			best, lead = code, rank
		}
	}
	return best
}
