package recall

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/reads"
)

func TestPlainResultsAreReadAsEncodingJSONReadsThem(t *testing.T) {
	const neighbors = `{"timestamps":[%s,7],"threads":[1,%s],"speakers":[0,2],"sessions":[3,3],"before":[[],[4,3]],"after":[[9],[]]}`
	for text, isPlain := range map[string]bool{
		`{"hits":[]}`: true,
		`{"hits":[{"offset":3,"score":1.25},{"offset":1,"score":-0.1}],"ideal":2.5}`: true,
		`{"hits":[{"offset":3,"score":1e-9}]}`:                                       false,
		`{"hits":[{"offset":3.5,"score":1}]}`:                                        false,
		`{"hits":[{"offset":99999999999999999999,"score":1}]}`:                       false,
		`{"hits":[{"score":1,"offset":3}]}`:                                          false,
		`{"hits":[{"offset":3,"score":1}],"more":1}`:                                 false,
		`{"hits":[ ]}`:  false,
		`{"hits":null}`: false,
	} {
		checkPlain[armResult](t, text, isPlain)
	}
	checkPlain[neighborsResult](t, fmt.Sprintf(neighbors, "1700000000000", "4294967295"), true)
	checkPlain[neighborsResult](t, fmt.Sprintf(neighbors, "-5", "1"), false)
	checkPlain[neighborsResult](t, fmt.Sprintf(neighbors, "5", "4294967296"), false)
	checkPlain[armResult](t, `{"hits":[{"offset":3,"score":1,"start":40}]}`, true)
}

func checkPlain[R any, P interface {
	*R
	reads.PlainResult
}](t *testing.T, text string, isPlain bool) {
	t.Helper()
	var got, want R
	if isPlain {
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
	}
	read := P(&got).ReadPlain(plainjson.NewReader([]byte(text)))
	if read != isPlain || string(plainjson.Of(got)) != string(plainjson.Of(want)) {
		t.Errorf("%s gave %v and %+v, want %v and %+v", text, read, got, isPlain, want)
	}
}
