package tokens

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCount(t *testing.T) {
	for text, want := range map[string]int{"": 0, "hello world": 2, "tiktoken is great!": 6, strings.Repeat("a", 8<<10): 1 << 10} {
		if got := Count(text); got != want {
			t.Errorf("%.20q has %d tokens, want %d", text, got, want)
		}
	}
}

func TestCountingByWordsGivesTheCountOfTheWhole(t *testing.T) {
	parts := rapid.SampledFrom([]string{" ", " ", "  ", "\n", "\r\n", "\t", "\u00a0", "the", "Word", "'s", "'", "12345", ".", "?!", "é", "日本", "\x7f"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 0, 60).Draw(t, "parts"), "")
		if got, want := Count(text), count(text); got != want {
			t.Fatalf("%q has %d tokens, want %d", text, got, want)
		}
	})
}

func TestCutKeepsToItsBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, budget := rapid.String().Draw(t, "text"), rapid.IntRange(0, 20).Draw(t, "budget")
		cut := Cut(text, budget)
		if Count(cut) > budget || !strings.HasPrefix(text, cut) || !utf8.ValidString(cut) || Count(text) <= budget && cut != text {
			t.Fatalf("got %q", cut)
		}
	})
}
