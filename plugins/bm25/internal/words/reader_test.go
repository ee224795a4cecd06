package words

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/language"
)

func TestReaderAgreesWithSplitAndAdd(t *testing.T) {
	pieces := strings.Split("the|The|went|C|c|I|URLs|4|é|Ж|人工|🎉|’|'s|'t|++|::|--|. |, |\xff| | | | ", "|")
	random := rand.New(rand.NewPCG(1, 2))
	var got []Term
	reader := NewReader(NewLexicon(new(Variants)), func(terms []Term) { got = append(got, terms...) })
	lexicon, splitter := NewLexicon(new(Variants)), Splitter{}
	for round := range 30_000 {
		size := random.IntN(60)
		if round%10_000 == 9 {
			size = 2 * keepBytes
		}
		var text []byte
		for len(text) < size {
			switch random.IntN(6) {
			case 0:
				text = append(text, byte(random.IntN(128)))
			case 1:
				text = append(text, "abcdefghijklmnopqz"[:random.IntN(19)]...)
			case 2:
				text = append(text, byte('a'+random.IntN(26)))
			default:
				text = append(text, pieces[random.IntN(len(pieces))]...)
			}
		}
		if hasOwnTerms(language.Of(string(text))) {
			continue // The plugin's own tests cover those.
		}
		var want []Term
		var wantLength uint32
		splitter.Split(string(text), func(token string, kind Kind) {
			term := lexicon.Add(token)
			want = append(want, term)
			if kind == Word && !isStop(lexicon.terms.Name(term)) {
				wantLength++
			}
		})
		got = got[:0]
		if length := reader.Read(string(text)); length != wantLength || !slices.Equal(got, want) {
			t.Fatalf("%.200q: got %v of length %d, want %v of length %d", text, got, length, want, wantLength)
		}
	}
}

func TestAWordHasTheTermOfItsStem(t *testing.T) {
	random, lexicon := rand.New(rand.NewPCG(3, 4)), NewLexicon(new(Variants))
	terms, stems := map[string]Term{}, map[Term]string{}
	for range 50_000 {
		word := []byte("zq")
		for range random.IntN(16) {
			word = append(word, "aesd"[random.IntN(4)])
		}
		root := new(stemmer).stem(string(word))
		found, term := lexicon.terms.Find(lexicon.name(string(word))), lexicon.Add(string(word))
		if found != terms[root] || found != 0 && term != found || found == 0 && stems[term] != "" {
			t.Fatalf("%s: found %d and added %d, but its stem has %d", word, found, term, terms[root])
		}
		terms[root], stems[term] = term, root
	}
}
