package rank

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryMatchOfAPatternHasAClue(t *testing.T) {
	for _, p := range []pattern{asksWhen, asksNumber, ofAssistant, ofAsking, ofFormer, ofEvent, phrases} {
		matches := rapid.StringMatching(strings.ReplaceAll(p.expression().String(), `\b`, ""))
		for seed := range 1000 {
			if text := matches.Example(seed); !p.mayBeIn(text) {
				t.Fatalf("%q matches %s, and has none of the clues %q", text, p.expression(), p.clues)
			}
		}
	}
}
