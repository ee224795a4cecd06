package unigram

import (
	"slices"
	"strings"
	"testing"
)

// small has an empty character map. The real one is tested in package local.
const small = `{"added_tokens":[{"content":"<s>","special":true}],
	"normalizer":{"type":"Precompiled","precompiled_charsmap":"AAAAAA=="},
	"pre_tokenizer":{"type":"Sequence","pretokenizers":[{"type":"WhitespaceSplit"},{"type":"Metaspace","replacement":"▁","prepend_scheme":"always"}]},
	"model":{"type":"Unigram","unk_id":2,"vocab": [
		["<s>",0], ["</s>",0], ["<unk>",0], ["▁",-1], ["a",-2], ["b",-2], ["\u2581a",-1], [ "▁ab" , -9 ], ["\"]",-1e0]
	]}}`

func TestTheLikeliestPiecesWin(t *testing.T) {
	tokenizer, err := Parse([]byte(small))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][]int32{
		"":            {0, 1},
		" ab\n b":     {0, 6, 5, 3, 5, 1},
		`axyz"]`:      {0, 6, 2, 8, 1},
		"<s>\xff":     {0, 3, 2, 1},
		"a a a a a a": {0, 6, 6, 6, 6, 1},
	} {
		if got := tokenizer.Single(text, 6); !slices.Equal(got, want) {
			t.Errorf("%q has the tokens %v, want %v", text, got, want)
		}
	}
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	for want, edit := range map[string][2]string{
		`"NFKC"`: {"Precompiled", "NFKC"}, "pre-tokenizer": {"always", "never"}, "charsmap": {"AAAAAA==", "/wAAAA=="},
		"unk_id": {`"unk_id":2`, `"unk_id":9`}, "byte_fallback": {`"unk_id"`, `"byte_fallback":true,"unk_id"`},
	} {
		if _, err := Parse([]byte(strings.Replace(small, edit[0], edit[1], 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for length := range len(small) {
		if _, err := Parse([]byte(small[:length])); err == nil {
			t.Fatalf("the first %d bytes were taken for the whole", length)
		}
	}
}
