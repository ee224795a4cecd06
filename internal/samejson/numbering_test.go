package samejson_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/internal/samejson"
)

func same(n *samejson.Numbering, a, b string) bool { return n.Of([]byte(a)) == n.Of([]byte(b)) }

func TestSameMeaning(t *testing.T) {
	// Spellings agree within a row, and differ between rows.
	rows := [][]string{
		{`0`, `-0`, `0.00`, `0e99999999999999999999`}, {`100`, `1e2`, `1.00E+2`, `1000e-1`}, {`-100`}, {`0.01`, `1e-2`},
		{`9007199254740992`}, {`9007199254740993`}, {`0.1`}, {`0.10000000000000000001`}, {`1e400`, `10e399`},
		{`1e99999999999999999999`}, {`1e99999999999999999998`},
		{`"100"`}, {`"é/😀"`, `"\u00e9\/\ud83d\ude00"`}, {`"\n"`, `"\u000a"`}, {`"\\n"`}, {`""`}, {`null`}, {`true`}, {`false`},
		{`["a","b"]`, " [ \"a\" ,\n\"b\" ] "}, {`["a\",\"b"]`}, {`["b","a"]`}, {`[1,2]`}, {`[12]`}, {`[]`}, {`[[]]`}, {`{}`, `{ }`},
		{`{"a":1,"b":{"c":2,"d":3}}`, `{"b" : {"d":3, "c":2}, "\u0061":1}`}, {`{"a":null}`},
	}
	var v samejson.Numbering
	for i, row := range rows {
		for j, other := range rows {
			for _, spelling := range other {
				if got := same(&v, row[0], spelling); got != (i == j) {
					t.Errorf("%s and %s: same is %t", row[0], spelling, got)
				}
			}
		}
	}
}

// spell writes the value that shape draws, in the way that style draws.
func spell(shape, style *rand.Rand, depth int) string {
	roll := shape.IntN(6)
	if depth == 0 || roll < 2 {
		long := strings.Repeat("x", 256)
		return plugintest.Pick(style, plugintest.Pick(shape, []string{"1", "1.0"}, []string{`"` + long + `"`, `"\u0078` + long[1:] + `"`})...)
	}
	items := make([]string, shape.IntN(3))
	for i := range items {
		items[i] = spell(shape, style, depth-1)
	}
	if roll == 2 {
		return "[" + strings.Join(items, plugintest.Pick(style, ",", " , ")) + "]"
	}
	for i := range items {
		items[i] = `"` + "ab"[i:i+1] + `":` + items[i]
	}
	style.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return "{" + strings.Join(items, ",") + "}"
}

func TestNumberingAgreesWithDecoding(t *testing.T) {
	var v samejson.Numbering
	style := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		seed := style.Uint64N(500)
		a := spell(rand.New(rand.NewPCG(seed, 0)), style, 3)
		b := spell(rand.New(rand.NewPCG(seed+style.Uint64N(2), 0)), style, 3)
		if got := same(&v, a, b); got != reflect.DeepEqual(decoded(t, a), decoded(t, b)) {
			t.Fatalf("%s and %s: same is %t", a, b, got)
		}
	}
}

func decoded(t *testing.T, text string) (value any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}
