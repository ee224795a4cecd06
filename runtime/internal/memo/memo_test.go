package memo

import (
	"strconv"
	"strings"
	"testing"
)

func TestWordsThatShareASlotKeepTheirOwnValues(t *testing.T) {
	var m Words[string]
	calls := 0
	upper := func(word string) string {
		calls++
		return strings.ToUpper(word)
	}
	for i := range 2 * slots {
		word := "w" + strconv.Itoa(i)
		if first, again := m.Of(word, upper), m.Of(word, upper); first != strings.ToUpper(word) || again != first || calls != i+1 {
			t.Fatalf("%s gave %s and %s, after %d calls", word, first, again, calls)
		}
	}
}
