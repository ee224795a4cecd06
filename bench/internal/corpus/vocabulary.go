package corpus

import (
	"math/rand/v2"
	"strings"
)

const vocabularyWords = 100_000

var (
	speakers = strings.Fields("user assistant planner reviewer support analyst")
	// functionWords are stop words to memrt and to Bleve alike.
	functionWords = strings.Fields(`the i to and a you it of that is in for my so with your was have this
		on be but we me are what they at about how do as just from been an our when had there or too them if`)
	commonWords = strings.Fields(`like time work good great thank know really love need help look want new day
		people family friend life year week last next plan start try use call place home team project change
		idea problem question answer test build deploy server file error meeting report budget customer order
		travel city school book music game movie dinner coffee garden paint walk weekend morning night happy
		hard easy small large early late share support learn move open close check review write read talk play
		visit remember decide finish account price market health doctor train ticket office email message photo
		story reason result number list group event class course weather summer winter river mountain kitchen`)
	syllables = strings.Fields(`ba be bor ca cal con da den dor fa fen gan gra hel ka ker la lin lor ma men mor
		na nor pa per pol ra ren ros sa sel sta ta ter tor tra val ven win`)
	stemEndings = strings.Fields("k m p t nd rt sk")
	inflections = []string{"", "", "", "", "s", "ed", "ing"}
)

// vocabulary draws words by the Zipf-Mandelbrot law. The commonest are English,
// and the long tail is invented words with English endings.
type vocabulary struct {
	words  []string
	ranks  *rand.Zipf
	random *rand.Rand
}

func newVocabulary(random *rand.Rand) *vocabulary {
	v := &vocabulary{random: random, ranks: rand.NewZipf(random, 1.15, 2.7, vocabularyWords-1)}
	v.words = append(append(v.words, functionWords...), commonWords...)
	for n := len(syllables); len(v.words) < vocabularyWords; n++ {
		stem := ""
		for rest := n; rest > 0; rest /= len(syllables) {
			stem += syllables[rest%len(syllables)]
		}
		v.words = append(v.words, stem+stemEndings[random.IntN(len(stemEndings))])
	}
	return v
}

// text returns sentences of so many words in all.
func (v *vocabulary) text(length int) string {
	words, opening := make([]string, length), true
	for i := range words {
		rank := int(v.ranks.Uint64())
		word := v.words[rank]
		if rank >= len(functionWords)+len(commonWords) {
			word += inflections[v.random.IntN(len(inflections))]
		}
		if opening {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		opening = i == length-1 || v.random.IntN(10) == 0
		if opening {
			word += "."
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}
